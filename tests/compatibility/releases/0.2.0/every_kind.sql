BEGIN TRANSACTION;
CREATE TABLE hpc_allocations (
	token TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	cargo TEXT NOT NULL, 
	variant INTEGER NOT NULL, 
	indices JSON NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "hpc_allocations" VALUES('kqr6bzth7p','rr85imtq2e','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('5gccqxizyt','rr85imtq2e','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('2khc4c2uk9','rr85imtq2e','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('xjb85z3z4m','vd2gfjmcjr','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('9wxejg8vzt','vd2gfjmcjr','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('e63q89e2xu','x2swh4mgdi','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('xvr9rnxqjy','x2swh4mgdi','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('63294c8dwk','7hena9nen2','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('fkv6uncy88','7hena9nen2','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('939f7exe6v','n5a6nenpdr','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('mzjx4hi78d','ugacykn42w','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('nb73ehq85d','9mpd5xpvbe','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('ighqxjfaey','yj4763g5ar','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('kydfqtvhei','ev65yt688t','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('kykieatrac','x57bhwfaag','test','worker',0,'[]');
INSERT INTO "hpc_allocations" VALUES('759m8f6ksq','rkjvbt8jtf','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('99vcj5en48','44qan5qhqn','test','job',0,'[]');
CREATE TABLE hpc_attempts (
	tracked_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	submit_tries INTEGER DEFAULT '0' NOT NULL, 
	heartbeat INTEGER DEFAULT '0' NOT NULL, 
	missing_polls INTEGER DEFAULT '0' NOT NULL, 
	output_bytes BIGINT DEFAULT '0' NOT NULL, 
	life_clock DOUBLE DEFAULT '0' NOT NULL, 
	output_clock DOUBLE DEFAULT '0' NOT NULL, 
	cluster TEXT, 
	state TEXT, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	allocation TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	array_index INTEGER, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	heartbeat_at DOUBLE, 
	missing_clock DOUBLE, 
	walltime_limit_s BIGINT, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	hosts JSON, memory_limit_bytes BIGINT, 
	PRIMARY KEY (tracked_id, number)
);
INSERT INTO "hpc_attempts" VALUES('rr85imtq2e-0',1,'rr85imtq2e',0,0,0,0,3.27580666542053222656e+00,3.27580666542053222656e+00,'test','succeeded',NULL,'exit code 0','kqr6bzth7p','kqr6bzth7p','1','debug',NULL,NULL,1,1,0,1.79861496616788172717e+09,1798614969.0,1798614970.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('rr85imtq2e-1',1,'rr85imtq2e',0,1,0,10,4.19507384300231933593e+00,4.19507384300231933593e+00,'test','failed','exit_code','exit code 1','5gccqxizyt','5gccqxizyt','2','debug',NULL,NULL,1,1,1,1.79861496616788172717e+09,1798614969.0,1798614970.0,1.79861497036112904547e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('rr85imtq2e-1',2,'rr85imtq2e',0,1,0,10,6.1265850067138671875e+00,6.1265850067138671875e+00,'test','succeeded',NULL,'exit code 0','2khc4c2uk9','2khc4c2uk9','3','debug',NULL,NULL,1,1,0,1.79861497038282895089e+09,1798614971.0,1798614972.0,1.79861497229242444035e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('vd2gfjmcjr-0',1,'vd2gfjmcjr',0,17,0,0,2.42088110446929931644e+01,7.29256176948547363281e+00,NULL,NULL,NULL,NULL,'xjb85z3z4m','xjb85z3z4m','4','debug',NULL,NULL,1,1,NULL,1.79861497241848611828e+09,1798614973.0,NULL,1.7986149903755548e+09,NULL,NULL,17,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('vd2gfjmcjr-1',1,'vd2gfjmcjr',0,17,0,0,2.42088110446929931644e+01,7.29256176948547363281e+00,NULL,NULL,NULL,NULL,'9wxejg8vzt','9wxejg8vzt','5','debug',NULL,NULL,1,1,NULL,1.79861497241848611828e+09,1798614973.0,NULL,1.7986149903755548e+09,NULL,NULL,17,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('x2swh4mgdi-0',1,'x2swh4mgdi',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'e63q89e2xu','e63q89e2xu','6','debug',NULL,NULL,1,1,NULL,1.79861497310585427287e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('x2swh4mgdi-1',1,'x2swh4mgdi',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'xvr9rnxqjy','xvr9rnxqjy','7','debug',NULL,NULL,1,1,NULL,1.79861497310585427287e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('7hena9nen2-0',1,'7hena9nen2',0,1,0,10,8.9635639190673828125e+00,8.9635639190673828125e+00,'test','succeeded',NULL,'exit code 0','62hn42pbni','63294c8dwk','8_0','debug',NULL,0,1,1,0,1.79861497350280261043e+09,1798614974.0,1798614975.0,1.79861497512966942791e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('7hena9nen2-1',1,'7hena9nen2',0,1,0,10,8.9635639190673828125e+00,8.9635639190673828125e+00,'test','failed','exit_code','exit code 1','xfer4btxkz','63294c8dwk','8_1','debug',NULL,1,1,1,1,1.79861497350280261043e+09,1798614974.0,1798614975.0,1.79861497512966942791e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('7hena9nen2-1',2,'7hena9nen2',0,1,0,10,1.10820543766021728515e+01,1.10820543766021728515e+01,'test','succeeded',NULL,'exit code 0','fkv6uncy88','fkv6uncy88','10','debug',NULL,NULL,1,1,0,1.79861497514899730683e+09,1798614976.0,1798614977.0,1.79861497724806571009e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('n5a6nenpdr-0',1,'n5a6nenpdr',0,12,0,0,2.42088110446929931644e+01,1.21605489253997802736e+01,NULL,NULL,NULL,NULL,'ufbtir7nu9','939f7exe6v','11_0','debug',NULL,0,1,1,NULL,1.79861497734545040133e+09,1798614978.0,NULL,1.7986149903755548e+09,NULL,NULL,12,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('n5a6nenpdr-1',1,'n5a6nenpdr',0,12,0,0,2.42088110446929931644e+01,1.21605489253997802736e+01,NULL,NULL,NULL,NULL,'8xqrrqbfr8','939f7exe6v','11_1','debug',NULL,1,1,1,NULL,1.79861497734545040133e+09,1798614978.0,NULL,1.7986149903755548e+09,NULL,NULL,12,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('ugacykn42w-0',1,'ugacykn42w',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'wfdmznbcvs','mzjx4hi78d','13_0','debug',NULL,0,1,1,NULL,1.7986149783611471653e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('ugacykn42w-1',1,'ugacykn42w',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'6t2zvhwm4i','mzjx4hi78d','13_1','debug',NULL,1,1,1,NULL,1.7986149783611471653e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('9mpd5xpvbe-0',1,'9mpd5xpvbe',0,0,0,0,1.30597565174102783205e+01,1.30597565174102783205e+01,'test','succeeded',NULL,'exit code 0','nwh2bqdsea','nb73ehq85d','15','debug',NULL,NULL,1,1,0,1.79861497874476218223e+09,1798614979.0,1798614980.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('9mpd5xpvbe-1',1,'9mpd5xpvbe',0,0,0,0,1.39717071056365966792e+01,1.39717071056365966792e+01,'test','failed','exit_code','exit code 1','9tuibwne3y','nb73ehq85d','15','debug',NULL,NULL,1,1,1,1.79861497874476218223e+09,1798614980.0,1798614981.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('9mpd5xpvbe-1',2,'9mpd5xpvbe',0,0,0,0,1.69093902111053466801e+01,1.69093902111053466801e+01,'test','succeeded',NULL,'exit code 0','8dk2g8vtcs','nb73ehq85d','15','debug',NULL,NULL,1,1,0,1.79861498252749824524e+09,1798614982.0,1798614983.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('yj4763g5ar-0',1,'yj4763g5ar',0,3,0,0,2.42088110446929931644e+01,1.99534549713134765625e+01,NULL,NULL,NULL,NULL,'7s2cdkwpvw','ighqxjfaey','16','debug',NULL,NULL,1,1,NULL,1.79861498523603892331e+09,1798614986.0,NULL,1.7986149903755548e+09,NULL,NULL,3,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('yj4763g5ar-1',1,'yj4763g5ar',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'32jggjvj8i',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79861498523603892331e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('ev65yt688t-0',1,'ev65yt688t',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('ev65yt688t-1',1,'ev65yt688t',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'qmwmemk74g',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79861498622312617305e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('i89ahyi2fe-0',1,'i89ahyi2fe',0,0,0,0,0.0,0.0,'test','cancelled','user','it was cancelled: requested by test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.79861498638493418696e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('ripzh4v859-0',1,'ripzh4v859',0,0,0,0,2.09954977035522460937e+01,2.09954977035522460937e+01,'test','failed','checkpoint','exit code 85','s74uugh5cj','kykieatrac','18','debug',NULL,NULL,1,1,85,1.79861498650477051736e+09,1798614987.0,1798614987.0,NULL,NULL,600,0,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('ripzh4v859-0',2,'ripzh4v859',0,1,0,0,2.35744695663452148433e+01,2.25549023151397705073e+01,NULL,NULL,NULL,NULL,'wua7c9mm9c','kykieatrac','18','debug',NULL,NULL,1,1,NULL,1.79861498843969917294e+09,1798614988.0,NULL,1.79861498974091172219e+09,NULL,600,1,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('rkjvbt8jtf-0',1,'rkjvbt8jtf',0,0,0,0,2.30867812633514404288e+01,2.30867812633514404288e+01,'test','succeeded',NULL,'exit code 0','759m8f6ksq','759m8f6ksq','19','debug',NULL,NULL,1,1,0,1.79861498901635766031e+09,1798614989.0,1798614989.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('44qan5qhqn-0',1,'44qan5qhqn',0,0,0,0,2.42088110446929931644e+01,2.42088110446929931644e+01,'test','succeeded',NULL,'exit code 0','99vcj5en48','99vcj5en48','20','debug',NULL,NULL,1,1,0,1.79861498955920815464e+09,1798614990.0,1798614990.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
CREATE TABLE hpc_clusters (
	name TEXT NOT NULL, 
	epoch BIGINT NOT NULL, 
	lease_until DOUBLE NOT NULL, 
	next_poll_at DOUBLE NOT NULL, 
	clock DOUBLE NOT NULL, 
	nudged BOOLEAN NOT NULL, 
	sweep_wanted BOOLEAN NOT NULL, 
	drained BOOLEAN NOT NULL, 
	pace JSON NOT NULL, 
	reaped_event BIGINT NOT NULL, 
	observed_at DOUBLE, 
	reachable_since DOUBLE, 
	failing_since DOUBLE, 
	reaped_at DOUBLE, 
	error TEXT, 
	reap_summary TEXT, next_glance_at DOUBLE, shared_used_at DOUBLE, login_nodes JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "hpc_clusters" VALUES('test',83,0.0,1.79861499057268857957e+09,2.42088110446929931644e+01,0,0,0,'{"submits": {}, "submitted_at": {"": 1798614989.5592082}}',0,1.79861499037268853188e+09,1.7986149664096415043e+09,NULL,NULL,NULL,NULL,1.79861499125278449058e+09,NULL,NULL);
CREATE TABLE hpc_events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	why TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	job_id TEXT, 
	from_state TEXT, 
	to_state TEXT, 
	finding TEXT, 
	attempt INTEGER
);
INSERT INTO "hpc_events" VALUES(1,1.79861496617463803289e+09,'rr85imtq2e','test','submitting to test','test','rr85imtq2e-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79861496617463803289e+09,'rr85imtq2e','test','submitting to test','test','rr85imtq2e-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79861496638750743871e+09,'rr85imtq2e','test','submitted as 1','test','rr85imtq2e-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79861496638750743871e+09,'rr85imtq2e','test','submitted as 2','test','rr85imtq2e-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79861496641555190087e+09,'rr85imtq2e','test','Priority','test','rr85imtq2e-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79861496906383395199e+09,'rr85imtq2e','test','the scheduler started it','test','rr85imtq2e-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79861496906383395199e+09,'rr85imtq2e','test','the scheduler started it','test','rr85imtq2e-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79861497037919616697e+09,'rr85imtq2e','test','exit code 0','test','rr85imtq2e-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1.79861497037919616697e+09,'rr85imtq2e','test','exit code 1; attempt 2: retrying after exit_code','test','rr85imtq2e-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79861497038862085343e+09,'rr85imtq2e','test','submitting to test','test','rr85imtq2e-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(11,1.79861497041147422792e+09,'rr85imtq2e','test','submitted as 3','test','rr85imtq2e-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(12,1.79861497158176374434e+09,'rr85imtq2e','test','started on node01 as 3','test','rr85imtq2e-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(13,1.7986149723052988052e+09,'rr85imtq2e','test','exit code 0','test','rr85imtq2e-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(14,1.79861497238100886348e+09,'rr85imtq2e','test','collected into /recorded/hpc-results/measured/run0-rr85imtq2e','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(15,1.79861497242220211029e+09,'vd2gfjmcjr','test','submitting to test','test','vd2gfjmcjr-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(16,1.79861497242220211029e+09,'vd2gfjmcjr','test','submitting to test','test','vd2gfjmcjr-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(17,1.79861497245084047316e+09,'vd2gfjmcjr','test','submitted as 4','test','vd2gfjmcjr-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(18,1.79861497245084047316e+09,'vd2gfjmcjr','test','submitted as 5','test','vd2gfjmcjr-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(19,1.79861497252314400671e+09,'vd2gfjmcjr','test','Priority','test','vd2gfjmcjr-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(20,1.79861497305756020542e+09,'vd2gfjmcjr','test','the scheduler started it','test','vd2gfjmcjr-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(21,1.79861497305756020542e+09,'vd2gfjmcjr','test','the scheduler started it','test','vd2gfjmcjr-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(22,1.79861497310930013656e+09,'x2swh4mgdi','test','submitting to test','test','x2swh4mgdi-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(23,1.79861497310930013656e+09,'x2swh4mgdi','test','submitting to test','test','x2swh4mgdi-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(24,1.79861497313708615297e+09,'x2swh4mgdi','test','submitted as 6','test','x2swh4mgdi-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(25,1.79861497313708615297e+09,'x2swh4mgdi','test','submitted as 7','test','x2swh4mgdi-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(26,1.7986149731428639889e+09,'x2swh4mgdi','test','hold requested','test','x2swh4mgdi-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(27,1.79861497316610908503e+09,'x2swh4mgdi','test','BeginTime','test','x2swh4mgdi-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(28,1.79861497346132469176e+09,'x2swh4mgdi','test','held by the user; JobHeldUser','test','x2swh4mgdi-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(29,1.79861497346132469176e+09,'x2swh4mgdi','test','BeginTime','test','x2swh4mgdi-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(30,1.79861497350685930248e+09,'7hena9nen2','test','submitting to test','test','7hena9nen2-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(31,1.79861497350685930248e+09,'7hena9nen2','test','submitting to test','test','7hena9nen2-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(32,1.79861497352755784987e+09,'7hena9nen2','test','submitted as 8_0','test','7hena9nen2-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(33,1.79861497352755784987e+09,'7hena9nen2','test','submitted as 8_1','test','7hena9nen2-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(34,1.79861497419780325896e+09,'7hena9nen2','test','started on node01 as 8_0','test','7hena9nen2-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(35,1.79861497419780325896e+09,'7hena9nen2','test','started on node01 as 8_1','test','7hena9nen2-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(36,1.7986149751451859474e+09,'7hena9nen2','test','exit code 0','test','7hena9nen2-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(37,1.7986149751451859474e+09,'7hena9nen2','test','exit code 1; attempt 2: retrying after exit_code','test','7hena9nen2-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(38,1.79861497515251421929e+09,'7hena9nen2','test','submitting to test','test','7hena9nen2-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(39,1.79861497517093110081e+09,'7hena9nen2','test','submitted as 10','test','7hena9nen2-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(40,1.79861497638284301755e+09,'7hena9nen2','test','started on node01 as 10','test','7hena9nen2-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(41,1.79861497726070380213e+09,'7hena9nen2','test','exit code 0','test','7hena9nen2-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(42,1.79861497731417965895e+09,'7hena9nen2','test','collected into /recorded/hpc-results/measured/run3-7hena9nen2','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(43,1.7986149773486716747e+09,'n5a6nenpdr','test','submitting to test','test','n5a6nenpdr-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(44,1.7986149773486716747e+09,'n5a6nenpdr','test','submitting to test','test','n5a6nenpdr-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(45,1.79861497736908459662e+09,'n5a6nenpdr','test','submitted as 11_0','test','n5a6nenpdr-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(46,1.79861497736908459662e+09,'n5a6nenpdr','test','submitted as 11_1','test','n5a6nenpdr-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(47,1.79861497832829880716e+09,'n5a6nenpdr','test','started on node01 as 11_0','test','n5a6nenpdr-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(48,1.79861497832829880716e+09,'n5a6nenpdr','test','started on node01 as 11_1','test','n5a6nenpdr-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(49,1.79861497836470270164e+09,'ugacykn42w','test','submitting to test','test','ugacykn42w-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(50,1.79861497836470270164e+09,'ugacykn42w','test','submitting to test','test','ugacykn42w-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(51,1.79861497838429617883e+09,'ugacykn42w','test','submitted as 13_0','test','ugacykn42w-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(52,1.79861497838429617883e+09,'ugacykn42w','test','submitted as 13_1','test','ugacykn42w-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(53,1.79861497838946247105e+09,'ugacykn42w','test','hold requested','test','ugacykn42w-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(54,1.79861497870547080036e+09,'ugacykn42w','test','held by the user; JobHeldUser','test','ugacykn42w-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(55,1.79861497875177764891e+09,'9mpd5xpvbe','test','offered to the workers','test','9mpd5xpvbe-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(56,1.79861497875177764891e+09,'9mpd5xpvbe','test','offered to the workers','test','9mpd5xpvbe-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(57,1.79861497877238678926e+09,'9mpd5xpvbe','test','submitting to test','test','9mpd5xpvbe-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(58,1.7986149787897651195e+09,'9mpd5xpvbe','test','submitted as 15','test','9mpd5xpvbe-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(59,1.7986149789508187771e+09,'ugacykn42w','test','BeginTime','test','ugacykn42w-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(60,1.79861497922980451578e+09,'9mpd5xpvbe','test','started on node01 as 15','test','9mpd5xpvbe-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(61,1.79861497922980451578e+09,'9mpd5xpvbe','test','started on node01 as 15','test','9mpd5xpvbe-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(62,1.79861498014130830763e+09,'9mpd5xpvbe','test','started on node01 as 15','test','9mpd5xpvbe-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(63,1.79861498252264761926e+09,'9mpd5xpvbe','test','exit code 0','test','9mpd5xpvbe-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(64,1.79861498252264761926e+09,'9mpd5xpvbe','test','exit code 1; attempt 2: retrying after exit_code','test','9mpd5xpvbe-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(65,1.79861498253753089907e+09,'9mpd5xpvbe','test','offered to the workers','test','9mpd5xpvbe-1','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(66,1.79861498307827711107e+09,'9mpd5xpvbe','test','started on node01 as 15','test','9mpd5xpvbe-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(67,1.79861498513645601269e+09,'9mpd5xpvbe','test','exit code 0','test','9mpd5xpvbe-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(68,1.79861498513645601269e+09,'9mpd5xpvbe','test','exit code 0','test','9mpd5xpvbe-2','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(69,1.79861498519955301288e+09,'9mpd5xpvbe','test','collected into /recorded/hpc-results/measured/run6-9mpd5xpvbe','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(70,1.79861498524226021762e+09,'yj4763g5ar','test','offered to the workers','test','yj4763g5ar-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(71,1.79861498524226021762e+09,'yj4763g5ar','test','offered to the workers','test','yj4763g5ar-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(72,1.79861498525880503652e+09,'yj4763g5ar','test','submitting to test','test','yj4763g5ar-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(73,1.7986149852782862186e+09,'yj4763g5ar','test','submitted as 16','test','yj4763g5ar-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(74,1.79861498612310051915e+09,'yj4763g5ar','test','started on node01 as 16','test','yj4763g5ar-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(75,1.79861498612310051915e+09,'yj4763g5ar','test','started on node01 as 16','test','yj4763g5ar-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(76,1.79861498623073577879e+09,'ev65yt688t','test','offered to the workers','test','ev65yt688t-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(77,1.79861498623073577879e+09,'ev65yt688t','test','offered to the workers','test','ev65yt688t-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(78,1.79861498625219607349e+09,'ev65yt688t','test','submitting to test','test','ev65yt688t-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(79,1.79861498627317261691e+09,'ev65yt688t','test','submitted as 17','test','ev65yt688t-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(80,1.7986149862805964947e+09,'ev65yt688t','test','hold requested','test','ev65yt688t-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(81,1.7986149863143625259e+09,'ev65yt688t','test','taken back from the workers','test','ev65yt688t-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(82,1.79861498638727426531e+09,'i89ahyi2fe','test','it was cancelled: requested by test','test','i89ahyi2fe-0','waiting','cancelled',NULL,1);
INSERT INTO "hpc_events" VALUES(83,1.79861498646667909619e+09,'ev65yt688t','test','BeginTime','test','ev65yt688t-2','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(84,1.7986149867533307075e+09,'ripzh4v859','test','offered to the pilot warm','test','ripzh4v859-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(85,1.79861498682028412817e+09,'x57bhwfaag','test','submitting to test','test','x57bhwfaag-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(86,1.79861498684772920606e+09,'x57bhwfaag','test','submitted as 18','test','x57bhwfaag-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(87,1.79861498716445875165e+09,'ripzh4v859','test','started on node01 as 18','test','ripzh4v859-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(88,1.79861498716445875165e+09,'x57bhwfaag','test','started on node01 as 18','test','x57bhwfaag-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(89,1.79861498840139293672e+09,'ripzh4v859','test','exit code 85; it asked for 10m, and used 0s; attempt 2: going on with segment 1','test','ripzh4v859-0','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(90,1.79861498844852209094e+09,'ripzh4v859','test','offered to the pilot warm','test','ripzh4v859-0','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(91,1.79861498872387814518e+09,'ripzh4v859','test','started on node01 as 18','test','ripzh4v859-0','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(92,1.79861498902180838585e+09,'rkjvbt8jtf','test','submitting to test','test','rkjvbt8jtf-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(93,1.79861498904652309413e+09,'rkjvbt8jtf','test','submitted as 19','test','rkjvbt8jtf-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(94,1.79861498927349925044e+09,'rkjvbt8jtf','test','started on node01 as 19; exit code 0','test','rkjvbt8jtf-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(95,1.79861498937989139554e+09,'rkjvbt8jtf','test','collected into /recorded/hpc-results/study/study-rkjvbt8jtf','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(96,1.79861498956447029111e+09,'44qan5qhqn','test','submitting to test','test','44qan5qhqn-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(97,1.79861498958885145191e+09,'44qan5qhqn','test','submitted as 20','test','44qan5qhqn-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(98,1.79861499039708590502e+09,'44qan5qhqn','test','started on node01 as 20; exit code 0','test','44qan5qhqn-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(99,1.7986149905107548237e+09,'44qan5qhqn','test','collected into /recorded/hpc-results/study/study-44qan5qhqn','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(100,1.79861499055176472664e+09,'44qan5qhqn','test','removed /recorded/scratch/study-44qan5qhqn','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(101,1.79861499058510303497e+09,'rkjvbt8jtf','test','removed /recorded/scratch/study-rkjvbt8jtf','test',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_facts (
	set_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	facts JSON NOT NULL, 
	PRIMARY KEY (set_id, digest)
);
INSERT INTO "hpc_facts" VALUES('rr85imtq2e','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('7hena9nen2','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('9mpd5xpvbe','46e6b3b80d1e786dd38ac8f2','{"hosts": ["node01"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
CREATE TABLE hpc_job_sets (
	id TEXT NOT NULL, 
	task_key TEXT, 
	experiment TEXT NOT NULL, 
	installation TEXT NOT NULL, 
	dag_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	generation INTEGER NOT NULL, 
	size INTEGER NOT NULL, 
	owner_misses INTEGER NOT NULL, 
	task_instance TEXT, 
	process TEXT, 
	user_name TEXT, 
	result_url TEXT, 
	result_state TEXT, 
	policy JSON NOT NULL, 
	labels JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	collected_at DOUBLE, step JSON, advice JSON, waits BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (task_key)
);
INSERT INTO "hpc_job_sets" VALUES('rr85imtq2e','["/recorded", "dag", "run0", "submit", -1]','measured','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run0-rr85imtq2e','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "separate"}','{}',1.79861496612452864641e+09,1.79861497237923479083e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('vd2gfjmcjr','["/recorded", "dag", "run1", "submit", -1]','running','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79861497238617658615e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('x2swh4mgdi','["/recorded", "dag", "run2", "submit", -1]','queued','/recorded','dag','run2','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79861497306973648069e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('7hena9nen2','["/recorded", "dag", "run3", "submit", -1]','measured','/recorded','dag','run3','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run3-7hena9nen2','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "array"}','{}',1.79861497347065234187e+09,1.79861497731284642222e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('n5a6nenpdr','["/recorded", "dag", "run4", "submit", -1]','running','/recorded','dag','run4','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79861497731806278224e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('ugacykn42w','["/recorded", "dag", "run5", "submit", -1]','queued','/recorded','dag','run5','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79861497833398127554e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('9mpd5xpvbe','["/recorded", "dag", "run6", "submit", -1]','measured','/recorded','dag','run6','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run6-9mpd5xpvbe','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "packed"}','{}',1.79861497871331048013e+09,1.79861498519847440714e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('yj4763g5ar','["/recorded", "dag", "run7", "submit", -1]','running','/recorded','dag','run7','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79861498520370268819e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('ev65yt688t','["/recorded", "dag", "run8", "submit", -1]','queued','/recorded','dag','run8','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79861498615764474869e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('i89ahyi2fe','["/recorded", "dag", "run9", "submit", -1]','cancelled','/recorded','dag','run9','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{}','{}',1.79861498635892963406e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('ripzh4v859','["/recorded", "dag", "run10", "submit", -1]','long','/recorded','dag','run10','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{"retry": {"grow": 2.0}, "checkpoint": {"segments": 3}, "submit_as": "packed"}','{}',1.79861498640092921257e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('x57bhwfaag','["/recorded", "", "x57bhwfaag", "warm", -1]','pilot_warm','/recorded','','x57bhwfaag','warm',-1,0,0,0,NULL,NULL,NULL,NULL,NULL,'{"submit_as": "packed"}','{}',1.79861498676260328291e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('rkjvbt8jtf','["/recorded", "dag", "study", "first.submit", -1]','study','/recorded','dag','study','first.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-rkjvbt8jtf','succeeded','{}','{}',1.79861498878317880635e+09,1.79861498937820672985e+09,'{"name": "first", "graph": {"first": [], "second": ["first"]}, "needs": {}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": []}','[]',0);
INSERT INTO "hpc_job_sets" VALUES('44qan5qhqn','["/recorded", "dag", "study", "second.submit", -1]','study','/recorded','dag','study','second.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-44qan5qhqn','succeeded','{}','{}',1.79861498938953900334e+09,1.7986149905088467598e+09,'{"name": "second", "graph": {"first": [], "second": ["first"]}, "needs": {"first": "rkjvbt8jtf"}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": []}','[]',0);
CREATE TABLE hpc_jobs (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	state TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	state_clock DOUBLE NOT NULL, 
	paused BOOLEAN NOT NULL, 
	request_sent_at DOUBLE, 
	repeat INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	reschedules INTEGER NOT NULL, 
	params JSON NOT NULL, 
	packed BOOLEAN NOT NULL, segment INTEGER, first_segment INTEGER DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hpc_jobs" VALUES('rr85imtq2e-0','rr85imtq2e','test','succeeded',0,0,6,1,0,NULL,'exit code 0',NULL,NULL,NULL,4.19507384300231933593e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('rr85imtq2e-1','rr85imtq2e','test','succeeded',1,0,11,2,0,NULL,'exit code 0',NULL,NULL,NULL,6.1265850067138671875e+00,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('vd2gfjmcjr-0','vd2gfjmcjr','test','running',0,0,22,1,0,NULL,NULL,NULL,NULL,NULL,6.88654327392578125e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('vd2gfjmcjr-1','vd2gfjmcjr','test','running',1,0,22,1,0,NULL,NULL,NULL,NULL,NULL,6.88654327392578125e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('x2swh4mgdi-0','x2swh4mgdi','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,7.29256176948547363281e+00,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('x2swh4mgdi-1','x2swh4mgdi','test','queued',1,0,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,6.88654327392578125e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('7hena9nen2-0','7hena9nen2','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,8.9635639190673828125e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('7hena9nen2-1','7hena9nen2','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.10820543766021728515e+01,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('n5a6nenpdr-0','n5a6nenpdr','test','running',0,0,16,1,0,NULL,NULL,NULL,NULL,NULL,1.21605489253997802736e+01,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('n5a6nenpdr-1','n5a6nenpdr','test','running',1,0,16,1,0,NULL,NULL,NULL,NULL,NULL,1.21605489253997802736e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ugacykn42w-0','ugacykn42w','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,1.25376226902008056638e+01,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ugacykn42w-1','ugacykn42w','test','queued',1,0,4,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.21605489253997802736e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('9mpd5xpvbe-0','9mpd5xpvbe','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.63504405021667480473e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('9mpd5xpvbe-1','9mpd5xpvbe','test','succeeded',1,0,8,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.8957773447036743164e+01,0,NULL,0,1,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('yj4763g5ar-0','yj4763g5ar','test','running',0,0,6,1,0,NULL,NULL,NULL,NULL,NULL,1.99534549713134765625e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('yj4763g5ar-1','yj4763g5ar','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.8957773447036743164e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ev65yt688t-0','ev65yt688t','test','held',0,0,3,1,0,NULL,'taken back from the workers',NULL,NULL,NULL,1.99534549713134765625e+01,1,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ev65yt688t-1','ev65yt688t','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.99534549713134765625e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('i89ahyi2fe-0','i89ahyi2fe','test','cancelled',0,0,1,1,0,'user','it was cancelled: requested by test',NULL,NULL,NULL,1.99534549713134765625e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ripzh4v859-0','ripzh4v859','test','running',0,0,8,2,0,NULL,NULL,NULL,NULL,NULL,2.25549023151397705073e+01,0,NULL,0,0,0,'{}',1,1,0);
INSERT INTO "hpc_jobs" VALUES('rkjvbt8jtf-0','rkjvbt8jtf','test','succeeded',0,0,3,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.30867812633514404288e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('44qan5qhqn-0','44qan5qhqn','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.42088110446929931644e+01,0,NULL,0,0,0,'{}',0,NULL,0);
CREATE TABLE hpc_pilots (
	cluster TEXT NOT NULL, 
	name TEXT NOT NULL, 
	set_id TEXT, 
	failed_worker TEXT, 
	pause_reason TEXT, 
	min INTEGER, 
	max INTEGER, 
	failing_since DOUBLE, 
	paused_until DOUBLE, 
	PRIMARY KEY (cluster, name)
);
INSERT INTO "hpc_pilots" VALUES('test','warm','x57bhwfaag',NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE "hpc_placements" (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	variants JSON NOT NULL, 
	directory TEXT, 
	staged BOOLEAN NOT NULL, 
	blocked_until DOUBLE, 
	removed_at DOUBLE, 
	used_at DOUBLE, 
	pilot TEXT, 
	pool TEXT, mask_key TEXT, provenance JSON, 
	PRIMARY KEY (set_id, cluster)
);
INSERT INTO "hpc_placements" VALUES('rr85imtq2e','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-rr85imtq2e',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('vd2gfjmcjr','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-vd2gfjmcjr',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('x2swh4mgdi','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-x2swh4mgdi',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('7hena9nen2','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-7hena9nen2',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('n5a6nenpdr','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-n5a6nenpdr',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('ugacykn42w','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-ugacykn42w',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('9mpd5xpvbe','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/measured-9mpd5xpvbe',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('yj4763g5ar','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/running-yj4763g5ar',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('ev65yt688t','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/queued-ev65yt688t',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('i89ahyi2fe','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/cancelled-i89ahyi2fe',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('ripzh4v859','test','[{"directives": ["#SBATCH --time=00:10:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 600, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {"walltime": 1}, "origin": 0}, {"directives": ["#SBATCH --time=00:20:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 1200, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/long-ripzh4v859',1,NULL,NULL,NULL,'warm',NULL,NULL,'{"scripts": ["sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78", "sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('x57bhwfaag','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/pilot_warm-x57bhwfaag',1,NULL,NULL,NULL,'warm','c08b4b30bfca2083',NULL,NULL);
INSERT INTO "hpc_placements" VALUES('rkjvbt8jtf','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-rkjvbt8jtf',1,NULL,1.79861499058315348629e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('44qan5qhqn','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": ["first/"], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-44qan5qhqn',1,NULL,1.79861499054837179183e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
CREATE TABLE hpc_samples (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	point TEXT NOT NULL, 
	metric TEXT NOT NULL, 
	experiment TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	params JSON NOT NULL, 
	at DOUBLE NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	value DOUBLE, 
	baseline DOUBLE, 
	low DOUBLE, 
	high DOUBLE, 
	unit TEXT, facts TEXT, 
	PRIMARY KEY (set_id, cluster, point, metric)
);
INSERT INTO "hpc_samples" VALUES('rr85imtq2e','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79861496612452864641e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('rr85imtq2e','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79861496612452864641e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('7hena9nen2','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79861497347065234187e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('7hena9nen2','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79861497347065234187e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('9mpd5xpvbe','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79861497871331048013e+09,0,100.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
INSERT INTO "hpc_samples" VALUES('9mpd5xpvbe','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79861497871331048013e+09,0,200.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
CREATE TABLE hpc_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hpc_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hpc_schema_version" VALUES('0007');
CREATE TABLE hpc_set_aside (
	set_id TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	step TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	since DOUBLE NOT NULL, 
	retry_at DOUBLE NOT NULL, 
	PRIMARY KEY (set_id, subject, cluster, step)
);
CREATE TABLE hpc_worker_attempts (
	tracked_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	submit_tries INTEGER DEFAULT '0' NOT NULL, 
	heartbeat INTEGER DEFAULT '0' NOT NULL, 
	missing_polls INTEGER DEFAULT '0' NOT NULL, 
	output_bytes BIGINT DEFAULT '0' NOT NULL, 
	life_clock DOUBLE DEFAULT '0' NOT NULL, 
	output_clock DOUBLE DEFAULT '0' NOT NULL, 
	cluster TEXT, 
	state TEXT, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	allocation TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	array_index INTEGER, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	heartbeat_at DOUBLE, 
	missing_clock DOUBLE, 
	walltime_limit_s BIGINT, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	hosts JSON, memory_limit_bytes BIGINT, 
	PRIMARY KEY (tracked_id, number)
);
INSERT INTO "hpc_worker_attempts" VALUES('9mpd5xpvbe-2',1,'9mpd5xpvbe',0,5,0,0,1.81859714984893798828e+01,1.30597565174102783205e+01,'test','succeeded',NULL,'exit code 0','nb73ehq85d','nb73ehq85d','15','debug',NULL,NULL,1,1,0,1.79861497876679873463e+09,1798614979.0,1798614985.0,1.79861498435170602799e+09,NULL,NULL,5,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('yj4763g5ar-2',1,'yj4763g5ar',0,4,0,0,2.42088110446929931644e+01,1.99534549713134765625e+01,NULL,NULL,NULL,NULL,'ighqxjfaey','ighqxjfaey','16','debug',NULL,NULL,1,1,NULL,1.79861498525559568404e+09,1798614986.0,NULL,1.7986149903755548e+09,NULL,NULL,4,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('ev65yt688t-2',1,'ev65yt688t',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'kydfqtvhei','kydfqtvhei','17','debug',NULL,NULL,1,1,NULL,1.79861498624842786791e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_worker_attempts" VALUES('x57bhwfaag-0',1,'x57bhwfaag',0,3,0,0,2.42088110446929931644e+01,2.09954977035522460937e+01,NULL,NULL,NULL,NULL,'kykieatrac','kykieatrac','18','debug',NULL,NULL,1,1,NULL,1.79861498681436967846e+09,1798614987.0,NULL,1.7986149903755548e+09,NULL,NULL,3,NULL,NULL,NULL,'["localhost"]',NULL);
CREATE TABLE hpc_workers (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	state TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	state_clock DOUBLE NOT NULL, 
	paused BOOLEAN NOT NULL, 
	request_sent_at DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "hpc_workers" VALUES('9mpd5xpvbe-2','9mpd5xpvbe','test','succeeded',2,1,10,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.8957773447036743164e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('yj4763g5ar-2','yj4763g5ar','test','running',2,1,8,1,0,NULL,NULL,NULL,NULL,NULL,1.99534549713134765625e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('ev65yt688t-2','ev65yt688t','test','queued',2,1,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.99534549713134765625e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('x57bhwfaag-0','x57bhwfaag','test','running',0,0,7,1,0,NULL,NULL,NULL,NULL,NULL,2.09954977035522460937e+01,0,NULL);
CREATE INDEX hpc_events_by_set ON hpc_events (set_id, job_id);
CREATE INDEX hpc_job_sets_by_run ON hpc_job_sets (dag_id, run_id);
CREATE INDEX hpc_job_sets_by_source ON hpc_job_sets (dag_id, experiment, user_name, installation);
CREATE INDEX hpc_job_sets_by_time ON hpc_job_sets (created_at, id, installation, dag_id, experiment, user_name);
CREATE INDEX hpc_samples_by_series ON hpc_samples (experiment, cluster, point, metric, at);
CREATE INDEX hpc_jobs_by_state ON hpc_jobs (state, cluster, packed);
CREATE INDEX hpc_jobs_by_set ON hpc_jobs (set_id, state, position);
CREATE INDEX hpc_workers_by_state ON hpc_workers (state, cluster);
CREATE INDEX hpc_workers_by_set ON hpc_workers (set_id, state, position);
CREATE INDEX hpc_attempts_by_set ON hpc_attempts (set_id);
CREATE INDEX hpc_worker_attempts_by_set ON hpc_worker_attempts (set_id);
CREATE INDEX hpc_placements_present ON hpc_placements (cluster, removed_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hpc_events',101);
COMMIT;
