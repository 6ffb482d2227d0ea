CREATE TABLE "seal_schema_versions" (part text primary key, version integer not null);
insert into seal_schema_versions values ('mirror', 1);
CREATE TABLE seal_documents (seq integer primary key, revision bigint not null unique, hash text not null unique,
          type text not null, author text not null, signer text not null, arrived_at bigint not null,
          size integer not null, state text not null, withheld integer not null);
insert into seal_documents values (1, 1, 'sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5', 'knowledge', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 1798233608361, 379, 'held', 0);
insert into seal_documents values (2, 6, 'sha256:dbe8c1ad3f23793c897d2d22376d93fc00960ad1035f6d2565f71d3062990c11', 'knowledge', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 1798233608361, 369, 'erased', 0);
insert into seal_documents values (3, 9, 'sha256:2f37802d6be7675bfca69b71be05c57a61b38a9b44f8ca2bff698217fa7d6021', 'knowledge', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 1798233608361, 381, 'held', 1);
insert into seal_documents values (4, 4, 'sha256:586034c9d585e8ab90467cfc57d62f8a7b0924dde5a2a3054687d5f6ddbe8e21', 'outcome', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 1798233608361, 426, 'held', 0);
insert into seal_documents values (5, 5, 'sha256:38ff59077732cc7a5a4a0ed12cc94a147e0f8c23f4119de1370f544bdd7bc07b', 'tombstone', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 1798233608361, 439, 'held', 0);
insert into seal_documents values (7, 7, 'sha256:b0a1f6b2de530f6cd8bb77abe84d1346fd558c905ff6bea1ae81914b0d812f19', 'key-rotation', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 1798233610005, 621, 'held', 0);
insert into seal_documents values (8, 8, 'sha256:a9dc58c0d5adecb15388ee1f5857e56585314884ed5107d10fd2509bc2fa4709', 'knowledge', 'did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC', 'did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC', 1798233610005, 474, 'held', 0);
CREATE INDEX seal_documents_by_signer on seal_documents (signer, seq);
CREATE INDEX seal_documents_by_type on seal_documents (type, seq);
CREATE INDEX seal_documents_by_arrival on seal_documents (arrived_at, seq);
CREATE TABLE seal_bodies (seq integer primary key, body text not null);
insert into seal_bodies values (1, '{"author":"did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk","createdAt":"2026-12-25T21:20:08.247Z","hash":"sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5","payload":{"body":"Pin the driver","title":"Pin the driver"},"seal":1,"signature":"NpWBejdmwq0y2Q9ZZ-RFl4aws4N4YBRATLUCUtbbyNPuK1vtZTP5zS1zPXawzB_WejjGrdIOvxwQh3bK6IScDg","type":"knowledge"}');
insert into seal_bodies values (3, '{"author":"did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk","createdAt":"2026-12-25T21:20:08.275Z","hash":"sha256:2f37802d6be7675bfca69b71be05c57a61b38a9b44f8ca2bff698217fa7d6021","payload":{"body":"Not for showing","title":"Not for showing"},"seal":1,"signature":"Idi5kXxLaNUhZQ4OsEKVXf00hQada_BucZy-cwwabjqTJtZN2-wqRVc0lPmLvuZUnl4i1AHRPTdh4OORWkN3Dw","type":"knowledge"}');
insert into seal_bodies values (4, '{"author":"did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu","createdAt":"2026-12-25T21:20:08.275Z","hash":"sha256:586034c9d585e8ab90467cfc57d62f8a7b0924dde5a2a3054687d5f6ddbe8e21","payload":{"success":true,"target":"sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5"},"seal":1,"signature":"aUw448VrqFHOail7X7bXvZ9At9ey6X0UEYICS_JkETqEobqqLlCcb8nDKGuLgQmFKWdMCnKTSMNYylZ0xlKwCg","type":"outcome"}');
insert into seal_bodies values (5, '{"author":"did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk","createdAt":"2026-12-25T21:20:08.290Z","hash":"sha256:38ff59077732cc7a5a4a0ed12cc94a147e0f8c23f4119de1370f544bdd7bc07b","payload":{"reason":"author_request","target":"sha256:dbe8c1ad3f23793c897d2d22376d93fc00960ad1035f6d2565f71d3062990c11"},"seal":1,"signature":"UXB8EReeVNwRheAcbU9DEZXU9D8gHQALgxOevNvF7RdL3gENUx6PMY26Hksoof7SAc3yMFWmgYuPMmQf2pMLAQ","type":"tombstone"}');
insert into seal_bodies values (7, '{"author":"did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk","createdAt":"2026-12-25T21:20:09.927Z","hash":"sha256:b0a1f6b2de530f6cd8bb77abe84d1346fd558c905ff6bea1ae81914b0d812f19","payload":{"effectiveAt":"2026-12-25T21:20:09.926Z","newDid":"did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC","newPublicKey":"RtmTl31yT89BSaM2y-3k7zHyXdlpriCMompSqqzGwjk","proof":"kxTXhke5ZqU2AyPhSD85iwC859Bv0GklpnNO4zeIK_U5h-CWrGYhauzMTyMSZIqLmQ0X3OqXELGjidxWOxvVCw","reason":"scheduled"},"seal":1,"signature":"rJQut-nXtWgokqk9G8eogaGXvFPWjMLGStsqJr9Os-RsQbcX0ajABzbzNYrH3MK42uQwvi-gluX54suwX0n1BA","type":"key-rotation"}');
insert into seal_bodies values (8, '{"author":"did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC","createdAt":"2026-12-25T21:20:09.927Z","hash":"sha256:a9dc58c0d5adecb15388ee1f5857e56585314884ed5107d10fd2509bc2fa4709","payload":{"body":"Why","citations":[{"hash":"sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5","stance":"supports"}],"title":"Why"},"seal":1,"signature":"ROw3_Mw7SjZe8VjrN08snlC5LorAouvJTdYwWxswSTn4hp17s0tA0UtFsKbR73szR6Eo0VVkbt38BtJs-eqpBQ","type":"knowledge"}');
CREATE TABLE seal_links (target text, relation text, seq bigint, primary key (target, relation, seq));
insert into seal_links values ('sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5', 'reports-on', 4);
insert into seal_links values ('sha256:dbe8c1ad3f23793c897d2d22376d93fc00960ad1035f6d2565f71d3062990c11', 'deletes', 5);
insert into seal_links values ('did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC', 'mentions', 7);
insert into seal_links values ('sha256:ee0d8934a18608e55e1559743cfe38d86f42bbc7efaa454bfb7d9752232681d5', 'supports', 8);
CREATE INDEX seal_links_by_document on seal_links (seq);
CREATE TABLE seal_tombstones (target text, signer text, primary key (target, signer));
insert into seal_tombstones values ('sha256:dbe8c1ad3f23793c897d2d22376d93fc00960ad1035f6d2565f71d3062990c11', 'did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk');
CREATE TABLE seal_rotations (old_key text, new_key text, seq bigint not null, primary key (old_key, new_key));
insert into seal_rotations values ('did:key:z6Mkh1bFVeBNqxtmmuBz3YksZuazCxuQbFNnNPrk8EEBY9Fk', 'did:key:z6MkjDq1YG5Ce2HRxZEcspvnTmvQhJ8Khrwyyqbrv28PtiEC', 7);
CREATE TABLE seal_nonces (id text primary key);
insert into seal_nonces values ('7775526bb13c450ce005a778ef330d5839158372a53fae41b7d6f14b8429971f');
CREATE TABLE seal_presence (signer text primary key, created_at bigint not null, expires_at bigint not null,
          body text not null);
insert into seal_presence values ('did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 1798233610293, 1798233790293, '{"author":"did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu","createdAt":"2026-12-25T21:20:10.293Z","hash":"sha256:1975bdca7146d260ad6389c84b4cb24a9835266868e3aa05e7d324ec164ebc13","payload":{"expiresAt":"2026-12-25T21:23:10.293Z"},"seal":1,"signature":"tiE78seyL4r80AOUH2vppGo83gLnCH0hAb4LeUXdADZk4C4i1jbv-WSJtUYgsQ3W9UWR5ywXcW_oYCjf3344BQ","type":"heartbeat"}');
CREATE TABLE seal_webhooks (id text primary key, owner text not null, url text not null, filter text not null,
          secret text not null);
insert into seal_webhooks values ('b12211e3-c698-4039-93f1-e7139d3ae799', 'did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu', 'http://127.0.0.1:42727', '{"signers":["did:key:z6MkreUP4RUVM57wiUdAkewngwePgFGGzjQWZatkLTGzoN93"]}', 'whsec_WMUmAhgeD4DLtVYPARLCXDashHpLe1/pU5AfKP4QDA8=');
CREATE TABLE seal_followers (id text primary key, cursor text not null, failures integer not null,
          due_at bigint not null);
insert into seal_followers values ('store /home/olivia/store', '9', 0, 0);
insert into seal_followers values ('webhook b12211e3-c698-4039-93f1-e7139d3ae799', '8-c2fa4709', 0, 0);
CREATE TABLE seal_settings (name text primary key, value text not null);
insert into seal_settings values ('founding', '{"author":"did:key:z6MkjoRPVFvqxnoyH8E3AvC5NYDcyhBFvqdA1NSNoXptUfpu","createdAt":"2026-12-25T21:20:08.167Z","payload":{"mirrorId":"9279a526-e4de-4f32-9a63-8d6c5e6a598d","statement":"This key founded this Seal mirror."},"seal":1,"type":"claim","hash":"sha256:a16093bbda38c8dc459d8c9d184ce0f3b05237bffea0bc6a36c9b5046221c928","signature":"r-S650YCaxL6nFTcqqZeW1sX6AjwEMae9-xnAAo_h__m9tfmCdCV23KMyBi-5MmWufM8lRFZ-7gQRPon0cFQBw"}');
