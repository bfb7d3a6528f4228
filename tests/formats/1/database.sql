BEGIN TRANSACTION;
CREATE TABLE comparisons (
    id          TEXT PRIMARY KEY,
    owner       TEXT NOT NULL,
    blind       INTEGER NOT NULL,
    texts       JSON TEXT NOT NULL,
    languages   JSON TEXT NOT NULL,   -- of each text, by name; null where it could not be told
    contenders  JSON TEXT NOT NULL,
    created     REAL NOT NULL
);
INSERT INTO "comparisons" VALUES('24fe0614171dd293','api',1,'["Yes."]','["English"]','[{"name":"Piper (en_US-ljspeech-medium, length_scale=0.5)","model":"piper","params":{"voice":"en_US-ljspeech-medium","length_scale":0.5},"precision":null,"download_bytes":63536351,"notices":[],"error":null,"jobs":["fcebc53d60b3b188"]},{"name":"Piper (en_US-john-medium, length_scale=0.5)","model":"piper","params":{"voice":"en_US-john-medium","length_scale":0.5},"precision":null,"download_bytes":63536351,"notices":[],"error":null,"jobs":["b2102a4611572e09"]}]',1.79823399701671767228e+09);
CREATE TABLE downloads (
    key       TEXT PRIMARY KEY,
    source    JSON TEXT NOT NULL,
    asker     TEXT,                   -- NULL: wanted only by waiting jobs and voices
    state     TEXT NOT NULL,          -- running, done, failed or cancelled
    done      INTEGER NOT NULL DEFAULT 0,
    total     INTEGER NOT NULL,
    error     TEXT,
    ended     REAL
);
CREATE TABLE jobs (
    id            TEXT PRIMARY KEY,
    owner         TEXT NOT NULL,
    shared        INTEGER NOT NULL DEFAULT 0,
    model         TEXT NOT NULL,
    precision     TEXT NOT NULL,
    title         TEXT NOT NULL,
    roles         JSON TEXT NOT NULL,
    options       JSON TEXT NOT NULL,
    seed          INTEGER NOT NULL,
    pause_before  REAL NOT NULL,
    comparison    TEXT,               -- such a job is reached only through its comparison
    follows       TEXT,               -- the job that must end before this one starts
    state         TEXT NOT NULL DEFAULT 'queued',
    ready         INTEGER NOT NULL DEFAULT 0,  -- its downloads and voices are there
    served        REAL NOT NULL DEFAULT 0,     -- when it last had a turn
    stage         JSON TEXT,
    error         TEXT,
    notices       JSON TEXT NOT NULL DEFAULT '[]',
    load_s        REAL NOT NULL DEFAULT 0,
    assemblies    INTEGER NOT NULL DEFAULT 0,  -- begun since the last that finished
    version       INTEGER NOT NULL DEFAULT 0,  -- of the finished audio; 0 while there is none
    metrics       JSON TEXT,
    created       REAL NOT NULL,
    queued        REAL NOT NULL,               -- later than `created` after a retake
    started       REAL,
    finished      REAL
);
INSERT INTO "jobs" VALUES('718ce38e55578c13','api',0,'piper','float32','Yes. No.','[{"name":"","voices":[],"anchor":null}]','{"language":null,"language_code":"en","raw":false,"check":false,"retries":2,"alone":false}',1,0.0,NULL,NULL,'done',1,1.79823399692925715441e+09,NULL,NULL,'[]',2.5315336519988704822e+00,0,2,'{"audio_s":0.803718820861678,"wait_s":0.041448116302490234,"load_s":2.5315336519988705,"compute_s":0.17045437900014804,"check_s":0.000993501999801083,"real_time_factor":0.19575620088298248,"first_sound_s":0.08396252799957438,"frames_per_s":null,"peak_memory_bytes":211550208,"seed":1,"precision":"float32","retries":1,"flagged":0,"word_error_rate":null}',1.79823399417205214497e+09,1.79823399692401504515e+09,1.79823399692925715441e+09,1.79823399698559784889e+09);
INSERT INTO "jobs" VALUES('fcebc53d60b3b188','api',0,'piper','float32','Yes.','[{"name":"","voices":[],"anchor":null}]','{"language":"en","language_code":"en","raw":false,"check":true,"retries":0,"alone":true}',2001451914,0.0,'24fe0614171dd293',NULL,'done',1,1.79823399702205348016e+09,NULL,NULL,'[]',8.36918000459263566881e-04,0,1,'{"audio_s":0.3250793650793651,"wait_s":0.0063953399658203125,"load_s":0.0008369180004592636,"compute_s":0.039947669999492064,"check_s":5.534983659000318,"real_time_factor":0.12288589892421875,"first_sound_s":0.039947669999492064,"frames_per_s":null,"peak_memory_bytes":211550208,"seed":2001451914,"precision":"float32","retries":0,"flagged":0,"word_error_rate":0.0}',1.79823399701565814017e+09,1.79823399701565814017e+09,1.79823399702205348016e+09,1.79823400260895204546e+09);
INSERT INTO "jobs" VALUES('b2102a4611572e09','api',0,'piper','float32','Yes.','[{"name":"","voices":[],"anchor":null}]','{"language":"en","language_code":"en","raw":false,"check":true,"retries":0,"alone":true}',503733685,0.0,'24fe0614171dd293','fcebc53d60b3b188','done',1,1.79823400261103534701e+09,NULL,NULL,'[]',1.53226364300007844576e+00,0,1,'{"audio_s":0.3947392290249433,"wait_s":5.595171689987183,"load_s":1.5322636430000784,"compute_s":0.04556230699927255,"check_s":2.204973457000051,"real_time_factor":0.11542381311281708,"first_sound_s":0.04556230699927255,"frames_per_s":null,"peak_memory_bytes":237219840,"seed":503733685,"precision":"float32","retries":0,"flagged":0,"word_error_rate":0.0}',1.79823399701586365698e+09,1.79823399701586365698e+09,1.79823400261103534701e+09,1.79823400641018795974e+09);
CREATE TABLE pairs (
    id          TEXT PRIMARY KEY,
    comparison  TEXT NOT NULL REFERENCES comparisons ON DELETE CASCADE,
    listener    TEXT NOT NULL,
    position    INTEGER NOT NULL,
    text        INTEGER NOT NULL,     -- an index into the texts
    a           INTEGER NOT NULL,     -- indexes into the contenders
    b           INTEGER NOT NULL,
    heard_a     INTEGER NOT NULL DEFAULT 0,
    heard_b     INTEGER NOT NULL DEFAULT 0,
    choice      TEXT,                 -- a, b, tie or both_bad
    voted       REAL,
    UNIQUE (comparison, listener, position)
);
INSERT INTO "pairs" VALUES('e56970eed1854917','24fe0614171dd293','api',0,0,0,1,1,1,'tie',1.79823400643792843814e+09);
CREATE TABLE passages (
    job          TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    text         TEXT NOT NULL,
    caption      TEXT NOT NULL,
    pause_after  REAL NOT NULL,
    speakers     JSON TEXT NOT NULL,  -- indexes into the job's roles
    params       JSON TEXT NOT NULL,
    heard        INTEGER NOT NULL,    -- 0: made only to give a speaker a voice
    waits_for    JSON TEXT NOT NULL,  -- the passages whose voices it borrows
    seed         INTEGER NOT NULL,
    state        TEXT NOT NULL DEFAULT 'queued',
    progress     REAL NOT NULL DEFAULT 0,
    attempt      INTEGER NOT NULL DEFAULT 0,  -- counts claims; a take has its attempt's number
    rivals       JSON TEXT NOT NULL DEFAULT '[]',  -- faulty takes that wait for a retry to be compared
    crashes      INTEGER NOT NULL DEFAULT 0,
    chosen       INTEGER,
    first_chosen INTEGER,             -- the take that lends its voice, whatever is chosen later
    start_s      REAL,
    end_s        REAL,
    PRIMARY KEY (job, number)
);
INSERT INTO "passages" VALUES('718ce38e55578c13',0,'Yes.','Yes.',0.2,'[0]','{"voice":"en_US-ljspeech-medium","length_scale":0.5,"noise_scale":null,"noise_w_scale":null,"speaker_id":null}',1,'[]',1,'done',0.95,1,'[]',0,1,1,0.0,0.301859410430839);
INSERT INTO "passages" VALUES('718ce38e55578c13',1,'Now.','Now.',0.0,'[0]','{"voice":"en_US-ljspeech-medium","length_scale":0.5,"noise_scale":null,"noise_w_scale":null,"speaker_id":null}',1,'[]',1792863551,'done',0.95,2,'[]',0,2,1,0.501859410430839,0.803718820861678);
INSERT INTO "passages" VALUES('fcebc53d60b3b188',0,'Yes.','Yes.',0.0,'[0]','{"voice":"en_US-ljspeech-medium","length_scale":0.5,"noise_scale":null,"noise_w_scale":null,"speaker_id":null}',1,'[]',2001451914,'done',0.95,1,'[]',0,1,1,0.0,3.25079365079365079083e-01);
INSERT INTO "passages" VALUES('b2102a4611572e09',0,'Yes.','Yes.',0.0,'[0]','{"voice":"en_US-john-medium","length_scale":0.5,"noise_scale":null,"noise_w_scale":null,"speaker_id":null}',1,'[]',503733685,'done',0.95,1,'[]',0,1,1,0.0,3.94739229024943294454e-01);
CREATE TABLE requests (
    job      TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    text     TEXT NOT NULL,
    folded   TEXT NOT NULL,           -- the text without case, for searching
    request  JSON TEXT NOT NULL
);
INSERT INTO "requests" VALUES('718ce38e55578c13','Yes. [pause 0.2s] No.','yes. [pause 0.2s] no.','{"model":"piper","params":{"length_scale":0.5},"precision":null,"voice":null,"language":null,"seed":1,"script":null,"cast":{},"respellings":{},"check":false,"retries":2}');
INSERT INTO "requests" VALUES('fcebc53d60b3b188','Yes.','yes.','{"model":"piper","params":{"length_scale":0.5},"precision":null,"voice":[],"language":"en","seed":null,"script":false,"cast":{},"respellings":{},"check":true,"retries":2}');
INSERT INTO "requests" VALUES('b2102a4611572e09','Yes.','yes.','{"model":"piper","params":{"length_scale":0.5,"voice":"en_US-john-medium"},"precision":null,"voice":[],"language":"en","seed":null,"script":false,"cast":{},"respellings":{},"check":true,"retries":2}');
CREATE TABLE takes (
    job       TEXT NOT NULL,
    passage   INTEGER NOT NULL,
    number    INTEGER NOT NULL,
    text      TEXT NOT NULL,
    caption   TEXT NOT NULL,
    speakers  JSON TEXT NOT NULL,
    seed      INTEGER NOT NULL,
    faults    JSON TEXT NOT NULL,
    reading   JSON TEXT,
    badness   JSON TEXT NOT NULL,
    cost      JSON TEXT NOT NULL,
    PRIMARY KEY (job, passage, number),
    FOREIGN KEY (job, passage) REFERENCES passages ON DELETE CASCADE
);
INSERT INTO "takes" VALUES('718ce38e55578c13',0,1,'Yes.','Yes.','[0]',1,'[]',NULL,'[0.0,0.0,0.0,0.0]','{"audio_s":0.301859410430839,"frames":null,"compute_s":0.08396252799957438,"check_s":0.0004819489995497861,"first_sound_s":0.08396252799957438,"peak_memory_bytes":211537920}');
INSERT INTO "takes" VALUES('718ce38e55578c13',1,1,'No.','No.','[0]',1262149074,'[]',NULL,'[0.0,0.0,0.0,0.0]','{"audio_s":0.26702947845804986,"frames":null,"compute_s":0.04776487100025406,"check_s":0.0002727270002651494,"first_sound_s":0.04776487100025406,"peak_memory_bytes":211537920}');
INSERT INTO "takes" VALUES('718ce38e55578c13',1,2,'Now.','Now.','[0]',1792863551,'[]',NULL,'[0.0,0.0,0.0,0.0]','{"audio_s":0.301859410430839,"frames":null,"compute_s":0.0387269800003196,"check_s":0.0002388259999861475,"first_sound_s":0.0387269800003196,"peak_memory_bytes":211550208}');
INSERT INTO "takes" VALUES('fcebc53d60b3b188',0,1,'Yes.','Yes.','[0]',2001451914,'[]','{"text":"Yes.","words":[{"text":"Yes. ","mark":"right"}],"errors":0,"expected":1}','[0.0,0.0,0.0,0.0]','{"audio_s":0.3250793650793651,"frames":null,"compute_s":0.039947669999492064,"check_s":5.534983659000318,"first_sound_s":0.039947669999492064,"peak_memory_bytes":211550208}');
INSERT INTO "takes" VALUES('b2102a4611572e09',0,1,'Yes.','Yes.','[0]',503733685,'[]','{"text":"Yes.","words":[{"text":"Yes. ","mark":"right"}],"errors":0,"expected":1}','[0.0,0.0,0.0,0.0]','{"audio_s":0.3947392290249433,"frames":null,"compute_s":0.04556230699927255,"check_s":2.204973457000051,"first_sound_s":0.04556230699927255,"peak_memory_bytes":237219840}');
CREATE TABLE voices (
    id          TEXT PRIMARY KEY,
    owner       TEXT NOT NULL,
    name        TEXT,                 -- NULL: a recording brought for one job, not saved in the library
    shared      INTEGER NOT NULL DEFAULT 0,
    origin      TEXT NOT NULL,        -- recording, generated, imported or sample
    digest      TEXT,                 -- of an unsaved recording and its transcript, to prepare it once
    state       TEXT NOT NULL,        -- preparing, ready or failed
    error       TEXT,
    attempts    INTEGER NOT NULL DEFAULT 0,
    transcript  TEXT,
    duration_s  REAL NOT NULL,
    excerpt_s   JSON TEXT,            -- [from, to]; NULL until it has been chosen
    notices     JSON TEXT NOT NULL DEFAULT '[]',
    consent     JSON TEXT,
    created     REAL NOT NULL
);
INSERT INTO "voices" VALUES('9b659ed48b64d6a0','api','Élève',0,'recording',NULL,'ready',NULL,0,'A few words.',2.8,'[0.04,2.8]','["The recording is of telephone quality, so the voice may sound muffled.","The recording is short. With 5 to 15 seconds of speech the voice is usually a closer match."]','{"statement":"The speaker has agreed to have this voice cloned, or the voice is no real person''s.","given_by":"api","given_at":1798233994.1516252}',1.79823399415670943262e+09);
CREATE INDEX voices_by_state ON voices (state);
CREATE INDEX jobs_by_state ON jobs (state);
CREATE INDEX jobs_by_owner ON jobs (owner, served);
CREATE INDEX jobs_by_comparison ON jobs (comparison);
CREATE INDEX passages_by_state ON passages (state, job, number);
CREATE INDEX pairs_by_listener ON pairs (listener);
COMMIT;
PRAGMA user_version = 1;
