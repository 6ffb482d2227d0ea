CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:9620ad7e970f05c7768f398165559ca83cf9fbc217a71fa38ac04b7386475e34', 'knowledge', 'did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs', 'did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs', 1798233596634, 463, 'held', 0);
insert into seal_documents values (2, 2, 'sha256:bdc6f1c7939e9d575d238dd457148519ecb7f15f49a76e6e0a242cc9155ff368', 'key-rotation', 'did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs', 'did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs', 1798233598627, 621, 'held', 0);
insert into seal_documents values (3, 3, 'sha256:32a8727572a3031def2ecbe9443abc95675bfcc02cf73031dd30636faed29f8c', 'knowledge', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 1798233601221, 466, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs","createdAt":"2026-12-25T21:19:56.590Z","hash":"sha256:9620ad7e970f05c7768f398165559ca83cf9fbc217a71fa38ac04b7386475e34","payload":{"ambient":true,"body":"Signed by the first key","subject":"signed","tags":["signed","first","key"],"title":"Signed by the first key"},"seal":1,"signature":"KN1Xwa8rtqTI50022149nTxRmRRvIrmk6QsqOVGj6m2HjeWtda0VxDOtEK4kQ6B8-gvoETPWB5ihBtkwieCsAQ","type":"knowledge"}');
insert into seal_bodies values (2, '{"author":"did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs","createdAt":"2026-12-25T21:19:58.446Z","hash":"sha256:bdc6f1c7939e9d575d238dd457148519ecb7f15f49a76e6e0a242cc9155ff368","payload":{"effectiveAt":"2026-12-25T21:19:58.441Z","newDid":"did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu","newPublicKey":"T3SdcqdRJtnOum6ThW6DO6i7ho-GeIsnrxs6KP5y9Ho","proof":"Xl0ec1QpV19NKOB3VZDKPHmkXei0kaIedeW4Mvxmve3cGJYGfvz5c2aDfEWLaFGutLmR0E3RrYNBfDTAZCn9Cw","reason":"scheduled"},"seal":1,"signature":"oQhl0xB3S7GRnrCwY6lsm6zinH4knQBXVFs-LsSW7W3zJdKwyz6CsFnqqsJ0Uoc4ABv43_zfbVDb3gpifDl9BA","type":"key-rotation"}');
insert into seal_bodies values (3, '{"author":"did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu","createdAt":"2026-12-25T21:20:01.191Z","hash":"sha256:32a8727572a3031def2ecbe9443abc95675bfcc02cf73031dd30636faed29f8c","payload":{"ambient":true,"body":"Signed by the second key","subject":"signed","tags":["signed","second","key"],"title":"Signed by the second key"},"seal":1,"signature":"6Wjteu94dnc0LRNU7N4IZU7T5hZa-EFfYmQrGUcBW889wP_u1RRBVHqP8VwalGzd8BMrKDWkC_y6BlNFJRRpDQ","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('c986314162d70bea3798a9287490f27f92180662a6b02634f4374298f8e0a0bd', 'digest', 1);
insert into seal_links values ('did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 'mentions', 2);
insert into seal_links values ('f613db94a18a2685448afe8620dde437996eadbf6df8ee71510e6e765c8949e9', 'digest', 3);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 2);
CREATE TABLE seal_nonces (id text primary key);
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6MkoqirbuPP5U7ASGJRvWLTEFjNLEY2KUFhcxokmmHJZ5Vs","createdAt":"2026-12-25T21:19:56.438Z","payload":{"mirrorId":"53192dac-1472-46b0-962c-ea843553ceee","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:eb8aacf2849849011f106d78a6a72a963fd746fcdce4ea3652abdbb881404af0","signature":"9QK_WAAXrCsBSoCMYzLKX3AedebtURn7I3L7o1vlm89NxvA55D8eEar1EuTaSc5vTUVJYh2mAcseo1ktDFy5DQ"}');
