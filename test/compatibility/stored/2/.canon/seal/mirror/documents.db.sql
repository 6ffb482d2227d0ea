CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39', 'knowledge', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 1798376425542, 379, 'held', 0);
insert into seal_documents values (2, 6, 'sha256:787dd4293090ae9d63f5529422e11bfca49e3feddcb7240e2fc20ec68ce8f835', 'knowledge', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 1798376425542, 369, 'erased', 0);
insert into seal_documents values (3, 9, 'sha256:1307ff81c9e660e88dcb2dec1e40b6e1e60eb1fe94d6df260b0213fecd7dba74', 'knowledge', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 1798376425542, 381, 'held', 1);
insert into seal_documents values (4, 4, 'sha256:b4204de670df0c6f542a5a6fe4a043c917a95beb21c9dea34580135b0bfb8a28', 'outcome', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 1798376425542, 426, 'held', 0);
insert into seal_documents values (5, 5, 'sha256:859f8e8e2505264d1a443d6fd08923ca92db13d347d82af91e9c82f5c70cfc69', 'tombstone', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 1798376425542, 439, 'held', 0);
insert into seal_documents values (7, 7, 'sha256:de6a96dd5645fcb289169c4907102382e3a50fc2a7999a4395bf659c83c85cc7', 'key-rotation', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 1798376425827, 621, 'held', 0);
insert into seal_documents values (8, 8, 'sha256:0726c84595ef7239f2edf7dd7dcf103c37e2edaadc9b5cb366ae3ea3f1abaff3', 'knowledge', 'did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H', 'did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H', 1798376425827, 474, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk","createdAt":"2026-12-27T13:00:25.521Z","hash":"sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39","payload":{"body":"Pin the driver","title":"Pin the driver"},"seal":1,"signature":"LDlsqzuHr5kgAn67KkxdFIE_KBwfAMjTVVrkCwMlg40ovLQcU2d-XKQUEcX_lNXEM4DgnSosBh8j3iH6JbwqAg","type":"knowledge"}');
insert into seal_bodies values (3, '{"author":"did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk","createdAt":"2026-12-27T13:00:25.522Z","hash":"sha256:1307ff81c9e660e88dcb2dec1e40b6e1e60eb1fe94d6df260b0213fecd7dba74","payload":{"body":"Not for showing","title":"Not for showing"},"seal":1,"signature":"K6cVKppLxgo5-sbIQ5rUszH2Njo3AyRFyOThuulmzfOFwNtl4ckZ24re4kAhAPbvhqH_hScxAKwxVEk9KQDGBQ","type":"knowledge"}');
insert into seal_bodies values (4, '{"author":"did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ","createdAt":"2026-12-27T13:00:25.523Z","hash":"sha256:b4204de670df0c6f542a5a6fe4a043c917a95beb21c9dea34580135b0bfb8a28","payload":{"success":true,"target":"sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39"},"seal":1,"signature":"v2_umSjYVvklAKIfsitLBCVc_tb9A4n9Y-Ccrq3LVQ5FyFHxWMG4UiKlyPKbSGJKWJEkVO9vUsEQOaPmm883Bg","type":"outcome"}');
insert into seal_bodies values (5, '{"author":"did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk","createdAt":"2026-12-27T13:00:25.524Z","hash":"sha256:859f8e8e2505264d1a443d6fd08923ca92db13d347d82af91e9c82f5c70cfc69","payload":{"reason":"author_request","target":"sha256:787dd4293090ae9d63f5529422e11bfca49e3feddcb7240e2fc20ec68ce8f835"},"seal":1,"signature":"CFqhPO0u3rVoB1gDM9_h38D2ZWjBujZ0T6u9y5fQS5EckqyIKOZrtCwoh5lBKUbygQotiYiCjwwBG01E7OzXBQ","type":"tombstone"}');
insert into seal_bodies values (7, '{"author":"did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk","createdAt":"2026-12-27T13:00:25.813Z","hash":"sha256:de6a96dd5645fcb289169c4907102382e3a50fc2a7999a4395bf659c83c85cc7","payload":{"effectiveAt":"2026-12-27T13:00:25.813Z","newDid":"did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H","newPublicKey":"X0fFB8tCeiQEKbV3UaHKFDVqQlU80DzXP6soSYnGIpY","proof":"fzcjEugjFhF8MKhW0_XlCiSArETuxhbT1vFx6lkcoClHI754ZuBnMj0ssOSxP54Q_jE9hQYa5cbGzWhLr6GeCQ","reason":"scheduled"},"seal":1,"signature":"vzWkerGn5xwr1FLGeWm8aBnOmU2mMFK0ZTi6USN0Fomwmr6ukWG5avr-JpUJOJ4JFMmZS6D2PVfdPNM7t3OBDQ","type":"key-rotation"}');
insert into seal_bodies values (8, '{"author":"did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H","createdAt":"2026-12-27T13:00:25.814Z","hash":"sha256:0726c84595ef7239f2edf7dd7dcf103c37e2edaadc9b5cb366ae3ea3f1abaff3","payload":{"body":"Why","citations":[{"hash":"sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39","stance":"supports"}],"title":"Why"},"seal":1,"signature":"UYwPWDymTd2GGAJSkUr8oZgzrCCNVXqf0pIidQ1To83hUfUM9x7vNQL2gM0pLjykjsqPUHzY2FDzcaHotwjaAw","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39', 'reports-on', 4);
insert into seal_links values ('sha256:787dd4293090ae9d63f5529422e11bfca49e3feddcb7240e2fc20ec68ce8f835', 'deletes', 5);
insert into seal_links values ('did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H', 'mentions', 7);
insert into seal_links values ('sha256:bb4a74984fa7867d1904cf61167a0579ff5c2fbd8f3b37c99aa6f2f9cfd82b39', 'supports', 8);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
insert into seal_tombstones values ('sha256:787dd4293090ae9d63f5529422e11bfca49e3feddcb7240e2fc20ec68ce8f835', 'did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk');
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6MksYXV8KBe6pVpUKwUGpYCC12Kd67norWqxQXacHb5HCEk', 'did:key:z6MkksCFTxUyaLWfaFRcqv9rJaVvYJBkmF9Tv9JAqHwjgE2H', 7);
CREATE TABLE seal_nonces (id text primary key);
insert into seal_nonces values ('0e23810379f53e139e015d1017f3b29bdcaa1ca7b5009efc474f903657bdf65a');
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
insert into seal_presence values ('did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 1798376425876, 1798376605876, '{"author":"did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ","createdAt":"2026-12-27T13:00:25.876Z","hash":"sha256:be2fd8ef6e4bdc8ad2201aa8273fa793dc699d47664d6671b79cbc5e4bf857f9","payload":{"expiresAt":"2026-12-27T13:03:25.876Z"},"seal":1,"signature":"dXe80fBZgviKRmVzAgtzDWTmAFad0eAFylNpPqt46EeE77EJm2e3huogLPjvqdwe5U7Pfp023ePpLJyo7R91CQ","type":"heartbeat"}');
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
insert into seal_webhooks values ('3ef62a8c-86f2-4d41-9a04-1c26874c53c0', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 'http://127.0.0.1:44341', '{"signers":["did:key:z6MknxPcUuG8hfMESh39M64Z211GYnGHFJ9zAo7vFY73J7Jp"]}', 'whsec_Ba1r9xyYJHVkS37N8qYJzPrRpci6aDHYdk7zHjx5ls8=');
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
insert into seal_followers values ('store /home/olivia/store', '9', 0, 0);
insert into seal_followers values ('webhook 3ef62a8c-86f2-4d41-9a04-1c26874c53c0', '8-f1abaff3', 0, 0);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ","createdAt":"2026-12-27T13:00:25.506Z","payload":{"mirrorId":"88b0c804-1268-47c9-8066-26a60580e3a3","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:c13d0f342efcbe8088a6e9ad542522945505a72e8f8651e1eb868e439ca6532d","signature":"k3nDNkisZE3WV7V2LtDrSaLKOCWMzRPKV1AAXcXKMcRpNFBgSeyttymTR64qptaK60E-2_veXXaltrYo0FB-Bw"}');
