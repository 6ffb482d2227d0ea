CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5', 'knowledge', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 1798269094890, 379, 'held', 0);
insert into seal_documents values (2, 6, 'sha256:cbcbb1da749bb4f6b8ff0bcee62b986b5c3692d9130392f6cf3b34d8f0a87579', 'knowledge', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 1798269094890, 369, 'erased', 0);
insert into seal_documents values (3, 9, 'sha256:603653aa8b53af39a351507052fc50376b58222b05a872f4623e1cc3cdba24dc', 'knowledge', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 1798269094890, 381, 'held', 1);
insert into seal_documents values (4, 4, 'sha256:6d6a7ad8b76cf90f90029118e5a2115d506694d9bfb3c32149fde3259aefae27', 'outcome', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 1798269094890, 426, 'held', 0);
insert into seal_documents values (5, 5, 'sha256:a2d0066ae2dd7b9a80076d04a335a241b9b148232726afe26a36ad049c20ae85', 'tombstone', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 1798269094890, 439, 'held', 0);
insert into seal_documents values (7, 7, 'sha256:f2e8a835ca625149d1c57e3f735f60d452a39b86bebeb59d9e3765c40bcc537b', 'key-rotation', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 1798269095733, 621, 'held', 0);
insert into seal_documents values (8, 8, 'sha256:d92996cdf412d0df3d9b1d6beb6718c8a03b356ac090605137385c34d12eb22a', 'knowledge', 'did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT', 'did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT', 1798269095733, 474, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr","createdAt":"2026-12-26T07:11:34.769Z","hash":"sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5","payload":{"body":"Pin the driver","title":"Pin the driver"},"seal":1,"signature":"6QuydHKd4k50zZsihO-GKIS5ZtTTfsf5rn75Pf3Oct-xuuJr8MalzWMEwI5F4N8t9-xTjv-eT0hNNXkEiV-fAg","type":"knowledge"}');
insert into seal_bodies values (3, '{"author":"did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr","createdAt":"2026-12-26T07:11:34.783Z","hash":"sha256:603653aa8b53af39a351507052fc50376b58222b05a872f4623e1cc3cdba24dc","payload":{"body":"Not for showing","title":"Not for showing"},"seal":1,"signature":"RfHKA9nAMX1nJlEap-Vba-Ur7Ts3lgyROlejmZuGFAnrTvFt6L2ry0C4Vantd9HTK3R2ghOwlpIG_0GVBN24BA","type":"knowledge"}');
insert into seal_bodies values (4, '{"author":"did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp","createdAt":"2026-12-26T07:11:34.788Z","hash":"sha256:6d6a7ad8b76cf90f90029118e5a2115d506694d9bfb3c32149fde3259aefae27","payload":{"success":true,"target":"sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5"},"seal":1,"signature":"eCx1w7zGJ-vE3qfjszKaBZSlp1WeNWYCQVyzfvFCIn2WJ9T4KzMT4lQdUPhNTQ13-TjiRw2vTTZrVrOd5JJHDA","type":"outcome"}');
insert into seal_bodies values (5, '{"author":"did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr","createdAt":"2026-12-26T07:11:34.793Z","hash":"sha256:a2d0066ae2dd7b9a80076d04a335a241b9b148232726afe26a36ad049c20ae85","payload":{"reason":"author_request","target":"sha256:cbcbb1da749bb4f6b8ff0bcee62b986b5c3692d9130392f6cf3b34d8f0a87579"},"seal":1,"signature":"QFh5MzVDqKjNphv-hHSiNxP559trOUHYNkyJ_Hmzgx4_aYf2OyVaULK0WPdDpWAU3dGkZpWSleC4BBcMoHDcBw","type":"tombstone"}');
insert into seal_bodies values (7, '{"author":"did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr","createdAt":"2026-12-26T07:11:35.710Z","hash":"sha256:f2e8a835ca625149d1c57e3f735f60d452a39b86bebeb59d9e3765c40bcc537b","payload":{"effectiveAt":"2026-12-26T07:11:35.710Z","newDid":"did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT","newPublicKey":"H7ybSKSpuecxotggf1yghupKhVougHLoeDuoI5XknVQ","proof":"lvRL7vFU3DVAcKYBeoTzNk6E8Q2PY4iBfOnNubvE3R4S80wzj4fgqTVww4k4pNvXG9i-nMtREhktTvxbCHy6Aw","reason":"scheduled"},"seal":1,"signature":"vs1pC8VWcbO61YiBfklHNPnnZUpCRzfwpPcYjjubWfwatqOfv5Wt-rWV1zXoao7GyXwjExgxP0FBabATRA2UDw","type":"key-rotation"}');
insert into seal_bodies values (8, '{"author":"did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT","createdAt":"2026-12-26T07:11:35.711Z","hash":"sha256:d92996cdf412d0df3d9b1d6beb6718c8a03b356ac090605137385c34d12eb22a","payload":{"body":"Why","citations":[{"hash":"sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5","stance":"supports"}],"title":"Why"},"seal":1,"signature":"xDYudPj5PAiXLgYDLa6AGmm_yjmQtXRrYT1wKTA-lBw6JHhnjHDDIpR27AsS25azb4iZlAXzQRPwzlqTQhmHCw","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5', 'reports-on', 4);
insert into seal_links values ('sha256:cbcbb1da749bb4f6b8ff0bcee62b986b5c3692d9130392f6cf3b34d8f0a87579', 'deletes', 5);
insert into seal_links values ('did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT', 'mentions', 7);
insert into seal_links values ('sha256:06f0ecb943ceb0dbedf326ec955c5045a16c52ae4905208dc77ed55715d60cf5', 'supports', 8);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
insert into seal_tombstones values ('sha256:cbcbb1da749bb4f6b8ff0bcee62b986b5c3692d9130392f6cf3b34d8f0a87579', 'did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr');
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6MkqPwpdLxbW6TcvjfW653D3SVmEXsYykUFvVa82LLb9Lkr', 'did:key:z6Mkgb9VJKPks48EdborX9y4J5NvzegvewiqttVhEwFJiYpT', 7);
CREATE TABLE seal_nonces (id text primary key);
insert into seal_nonces values ('7576d7db41d985586a95af9e5486c9e796c59c643432e8f61dfb3baab4249cb7');
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
insert into seal_presence values ('did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 1798269095955, 1798269275955, '{"author":"did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp","createdAt":"2026-12-26T07:11:35.955Z","hash":"sha256:691c2c0d6515a8962b6bb3f77bbcb694407c37c3bb19df4ce16a4233b5f2f15d","payload":{"expiresAt":"2026-12-26T07:14:35.955Z"},"seal":1,"signature":"EPZacAhmMuV6xopSdPBybh3J5j1kEHKD9i82B5oPmoebCWJYb-hX44PSD06JcD4DiIIWDJ-uc5_p4bAuLmOhAA","type":"heartbeat"}');
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
insert into seal_webhooks values ('90f41f20-51ca-4e28-9225-50aedf2d5dec', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 'http://127.0.0.1:44987', '{"signers":["did:key:z6MkvkLURJTFQNegnCGyXTPuGGSdw53wzPmkwAFEbyuDDoT7"]}', 'whsec_HM5LaWjQiQjtqO5NPgNRMVQ/1ebmJJNSDAaxqtvs24c=');
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
insert into seal_followers values ('store /home/olivia/store', '9', 0, 0);
insert into seal_followers values ('webhook 90f41f20-51ca-4e28-9225-50aedf2d5dec', '8-d12eb22a', 0, 0);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp","createdAt":"2026-12-26T07:11:34.699Z","payload":{"mirrorId":"87325d7b-2482-4392-b443-fc1f2181b5d1","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:3c430f99157a014eb57ad9d40c3fefa76942b59b4d827786441bdfacddee5237","signature":"RORnQXKDeGrE8DvcAEXe4rliQuwioXyxcT3Y7yWa85ecNaLO3DDBdQADfr5xaE92FnebPrmdsoA-expmKPtOAw"}');
