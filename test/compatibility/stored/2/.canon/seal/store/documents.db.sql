CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:efbf525c619fe0c4aefe288f857fa9ea63c719976dd5d53c3175ca05968d7fbf', 'knowledge', 'did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP', 'did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP', 1798376422258, 463, 'held', 0);
insert into seal_documents values (2, 2, 'sha256:70180c7b95a4912bc0872735496fab83bd1b3c1f9f4e18efab94b7cc70896a30', 'key-rotation', 'did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP', 'did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP', 1798376423063, 621, 'held', 0);
insert into seal_documents values (3, 3, 'sha256:5f48e75c0dc6a99faa846ebc9473396a872c3ff90a1524d4dad5171b7423cbfa', 'knowledge', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 1798376423706, 466, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP","createdAt":"2026-12-27T13:00:22.244Z","hash":"sha256:efbf525c619fe0c4aefe288f857fa9ea63c719976dd5d53c3175ca05968d7fbf","payload":{"ambient":true,"body":"Signed by the first key","subject":"signed","tags":["signed","first","key"],"title":"Signed by the first key"},"seal":1,"signature":"StUsxSOs8N9OA8aK93PWpBx16aPE5YRs6MDsqQvBYmu2LLFVrRtPWZG5Y-VJxkED0lNAL_3xxik_RWM2th97Ag","type":"knowledge"}');
insert into seal_bodies values (2, '{"author":"did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP","createdAt":"2026-12-27T13:00:23.008Z","hash":"sha256:70180c7b95a4912bc0872735496fab83bd1b3c1f9f4e18efab94b7cc70896a30","payload":{"effectiveAt":"2026-12-27T13:00:23.007Z","newDid":"did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ","newPublicKey":"pY1CZI_pTunr_exhv2acKtiueWzS6NyYJvxmapyJB_Y","proof":"9dJHwJPzoEsIKMxDkY_phNN9J0TUJkDuPTBgqBiJumFhQa4FWtsuGWOXhhRErLvhrLcaEmVHdAFCW4ZOiemNBA","reason":"scheduled"},"seal":1,"signature":"uN9JN6vDt44j6NPS5rSw89fHKU6MY55DoxVS7t_hu_8xFBnHbJH4CMG0dKiiHD8fBYztaG2Itn3UjuG99DNPBw","type":"key-rotation"}');
insert into seal_bodies values (3, '{"author":"did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ","createdAt":"2026-12-27T13:00:23.688Z","hash":"sha256:5f48e75c0dc6a99faa846ebc9473396a872c3ff90a1524d4dad5171b7423cbfa","payload":{"ambient":true,"body":"Signed by the second key","subject":"signed","tags":["signed","second","key"],"title":"Signed by the second key"},"seal":1,"signature":"aSLiRo_OnlRo6dhF7Yq95N1uW4gjLBUSYNq4VNJazOvIek8RXsgnl_z0abQFajdR2EwtZ47zahAeOJVegmT8Aw","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('c986314162d70bea3798a9287490f27f92180662a6b02634f4374298f8e0a0bd', 'digest', 1);
insert into seal_links values ('did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 'mentions', 2);
insert into seal_links values ('f613db94a18a2685448afe8620dde437996eadbf6df8ee71510e6e765c8949e9', 'digest', 3);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP', 'did:key:z6MkqbWFE7HNEheH9WemHxP365wMuhSmgteaAEcWzw12QbGZ', 2);
CREATE TABLE seal_nonces (id text primary key);
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6Mkgwrt85ujcd8W61dzCJhCuyN9qkYkVwXNYXcRU7H12nkP","createdAt":"2026-12-27T13:00:22.139Z","payload":{"mirrorId":"a889d05d-0e42-4231-8f00-9fde8e597b89","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:4f885d96b6221cd87a660d34222ccbdda8d432a1e3ad63261c314a76d64b6a91","signature":"KLGiPzbDyLwuSfuACKB-ehoxccGQzXswIbYHXKo3XojzB73_2pCxC0FoVuoaNFJpw6CDvnwkKDx7i-qr8J0EDw"}');
