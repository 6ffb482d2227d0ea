CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:12d4d788dfbe08146ed30af57a52534f078a71f4db7f7e131eaff1ec342753a7', 'knowledge', 'did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq', 'did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq', 1798269073794, 463, 'held', 0);
insert into seal_documents values (2, 2, 'sha256:4add1fb37f39535b9df3faf0a9630c2e1120df92d90363bc9adc5b79be51d432', 'key-rotation', 'did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq', 'did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq', 1798269081843, 621, 'held', 0);
insert into seal_documents values (3, 3, 'sha256:935bcf0463182b2140d82cf0ba7f51ede351f2d29f99d27d9935a41eb406dc4c', 'knowledge', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 1798269087152, 466, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq","createdAt":"2026-12-26T07:11:13.735Z","hash":"sha256:12d4d788dfbe08146ed30af57a52534f078a71f4db7f7e131eaff1ec342753a7","payload":{"ambient":true,"body":"Signed by the first key","subject":"signed","tags":["signed","first","key"],"title":"Signed by the first key"},"seal":1,"signature":"lAj0nCVIsq6DZt990WiLLbQ7Dj2Aa4F9b00asY7xO5YAotFeZ8HZP-6PPIEPFxapAM0sn4vxqLfwgZ_KkGEKBg","type":"knowledge"}');
insert into seal_bodies values (2, '{"author":"did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq","createdAt":"2026-12-26T07:11:21.549Z","hash":"sha256:4add1fb37f39535b9df3faf0a9630c2e1120df92d90363bc9adc5b79be51d432","payload":{"effectiveAt":"2026-12-26T07:11:21.533Z","newDid":"did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp","newPublicKey":"ZltmXEC7zARQ8ifA2c8BrzXdPuvYdj4KitkJB_VPH1c","proof":"p6F_xEBwIpa8DFlrK-kCCE8NEwqh-Z7Xp6jRZYlx0v4s34XlekswIUdKiDXWmlYtPmYCsZDxeTTmNcpVuwYFBA","reason":"scheduled"},"seal":1,"signature":"beG2WPkcN1VpSxYp5T28GorO9F4XDjEfGyMV7kEFOO6d_2WKpkVmTSQVuIh8lkccJAFbyLeXdxcILK7xCqjwDg","type":"key-rotation"}');
insert into seal_bodies values (3, '{"author":"did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp","createdAt":"2026-12-26T07:11:26.869Z","hash":"sha256:935bcf0463182b2140d82cf0ba7f51ede351f2d29f99d27d9935a41eb406dc4c","payload":{"ambient":true,"body":"Signed by the second key","subject":"signed","tags":["signed","second","key"],"title":"Signed by the second key"},"seal":1,"signature":"ojdBF8N6yqjAlXtOUf5VSMYLIAIOZ2qJ1t7zyBxHRbDjNBPZp-oC8eofs73jOIwpH-J0DmUJTMZNnurTHTOTAA","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('c986314162d70bea3798a9287490f27f92180662a6b02634f4374298f8e0a0bd', 'digest', 1);
insert into seal_links values ('did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 'mentions', 2);
insert into seal_links values ('f613db94a18a2685448afe8620dde437996eadbf6df8ee71510e6e765c8949e9', 'digest', 3);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq', 'did:key:z6MkmLpTvya83JTUrMjJbXEkGNHchy7dChjSzuy4Lbkw6dhp', 2);
CREATE TABLE seal_nonces (id text primary key);
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6MkgBu9zyhGg4hJq8nvSd4BgNQBTdoKuBP9g7WaK4jCqbEq","createdAt":"2026-12-26T07:11:12.388Z","payload":{"mirrorId":"e706ef77-a88f-4a3f-8c0a-a81dd377cb3b","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:14f8139760378e0e82044613846c3ba6378e33fbb65c79ca7a81c7875b8b938c","signature":"73bD8NUMZ_neGP1OKbO_ZoaqHG8PpFAKEwcEdbSlmfOv3TsQLc-MRhn-YsF4or7WfbjyKGwkjkex8c0atOFHDg"}');
