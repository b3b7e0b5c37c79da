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
INSERT INTO "hpc_allocations" VALUES('ryv9fh3v63','xmjst8ncq8','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('3xvr49ajhn','xmjst8ncq8','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('bqgzyetdby','xmjst8ncq8','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('hcrski5rgi','ktnm3tuf6t','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('yhwpqcqd7x','ktnm3tuf6t','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('nxw9rkgkmb','nz6af8et85','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('xg5gereiyy','nz6af8et85','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('f7gpmw7nun','mdxgy76cyx','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('c5fsx5sqvg','mdxgy76cyx','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('nah2tjawqe','j6z97zuy6x','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('5ac4dmmv79','prbn2nfpgm','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('5em2cv2kyx','vbpkb8a3ft','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('6udmnift4j','f2gx6fxsmf','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('jnnbf4krny','zpvzbdpytf','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('22wkzpnrmf','c92dstftxr','test','worker',0,'[]');
INSERT INTO "hpc_allocations" VALUES('wshp352m5c','vh3p9mrhjy','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('f89kzrhvxz','8wtmpx4na4','test','job',0,'[]');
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
INSERT INTO "hpc_attempts" VALUES('xmjst8ncq8-0',1,'xmjst8ncq8',0,0,0,0,3.05507230758667,3.05507230758667,'test','succeeded',NULL,'exit code 0','ryv9fh3v63','ryv9fh3v63','1','debug',NULL,NULL,1,1,0,1.79869420109779381755e+09,1798694203.0,1798694204.0,NULL,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('xmjst8ncq8-1',1,'xmjst8ncq8',0,0,0,0,3.05507230758667,3.05507230758667,'test','failed','exit_code','exit code 1','3xvr49ajhn','3xvr49ajhn','2','debug',NULL,NULL,1,1,1,1.79869420109779381755e+09,1798694203.0,1798694204.0,NULL,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('xmjst8ncq8-1',2,'xmjst8ncq8',0,1,0,10,6.50162267684936523437e+00,6.50162267684936523437e+00,'test','succeeded',NULL,'exit code 0','bqgzyetdby','bqgzyetdby','3','debug',NULL,NULL,1,1,0,1.79869420557447934156e+09,1798694205.0,1798694206.0,1.7986942075962543487e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('ktnm3tuf6t-0',1,'ktnm3tuf6t',0,19,0,0,2.61591126918792724618e+01,6.94756031036376953125e+00,NULL,NULL,NULL,NULL,'hcrski5rgi','hcrski5rgi','4','debug',NULL,NULL,1,1,NULL,1.79869420780826902387e+09,1798694207.0,NULL,1.79869422725305390352e+09,NULL,NULL,19,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('ktnm3tuf6t-1',1,'ktnm3tuf6t',0,19,0,0,2.61591126918792724618e+01,6.94756031036376953125e+00,NULL,NULL,NULL,NULL,'yhwpqcqd7x','yhwpqcqd7x','5','debug',NULL,NULL,1,1,NULL,1.79869420780826902387e+09,1798694207.0,NULL,1.79869422725305390352e+09,NULL,NULL,19,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('nz6af8et85-0',1,'nz6af8et85',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'nxw9rkgkmb','nxw9rkgkmb','6','debug',NULL,NULL,1,1,NULL,1.79869420812295413014e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('nz6af8et85-1',1,'nz6af8et85',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'xg5gereiyy','xg5gereiyy','7','debug',NULL,NULL,1,1,NULL,1.79869420812295413014e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('mdxgy76cyx-0',1,'mdxgy76cyx',0,0,0,0,7.99397778511047363281e+00,7.99397778511047363281e+00,'test','succeeded',NULL,'exit code 0','uqzxxeprfs','f7gpmw7nun','8_0','debug',NULL,0,1,1,0,1.79869420834216761587e+09,1798694208.0,1798694209.0,NULL,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('mdxgy76cyx-1',1,'mdxgy76cyx',0,1,0,10,9.16582322120666503906e+00,9.16582322120666503906e+00,'test','failed','exit_code','exit code 1','9fyb7b6xfj','f7gpmw7nun','8_1','debug',NULL,1,1,1,1,1.79869420834216761587e+09,1798694208.0,1798694209.0,1.79869421026072454452e+09,NULL,NULL,2,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('mdxgy76cyx-1',2,'mdxgy76cyx',0,1,0,10,1.1286177158355712891e+01,1.1286177158355712891e+01,'test','succeeded',NULL,'exit code 0','c5fsx5sqvg','c5fsx5sqvg','10','debug',NULL,NULL,1,1,0,1.79869421029776358606e+09,1798694210.0,1798694211.0,1.79869421238048839573e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('j6z97zuy6x-0',1,'j6z97zuy6x',0,14,0,0,2.61591126918792724618e+01,1.20658843517303466792e+01,NULL,NULL,NULL,NULL,'arj3ezm329','nah2tjawqe','11_0','debug',NULL,0,1,1,NULL,1.79869421256283903119e+09,1798694212.0,NULL,1.79869422725305390352e+09,NULL,NULL,14,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('j6z97zuy6x-1',1,'j6z97zuy6x',0,14,0,0,2.61591126918792724618e+01,1.20658843517303466792e+01,NULL,NULL,NULL,NULL,'at3sbyxxpc','nah2tjawqe','11_1','debug',NULL,1,1,1,NULL,1.79869421256283903119e+09,1798694212.0,NULL,1.79869422725305390352e+09,NULL,NULL,14,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('prbn2nfpgm-0',1,'prbn2nfpgm',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'vjcmhwfwmd','5ac4dmmv79','13_0','debug',NULL,0,1,1,NULL,1.79869421323369026188e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('prbn2nfpgm-1',1,'prbn2nfpgm',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'caed49bycs','5ac4dmmv79','13_1','debug',NULL,1,1,1,NULL,1.79869421323369026188e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('vbpkb8a3ft-0',1,'vbpkb8a3ft',0,0,0,0,1.30562207698822021486e+01,1.30562207698822021486e+01,'test','succeeded',NULL,'exit code 0','axpqhu8s97','5em2cv2kyx','15','debug',NULL,NULL,1,1,0,1.79869421370781707759e+09,1798694214.0,1798694215.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('vbpkb8a3ft-1',1,'vbpkb8a3ft',0,0,0,0,1.39905171394348144526e+01,1.39905171394348144526e+01,'test','failed','exit_code','exit code 1','t665pj3zua','5em2cv2kyx','15','debug',NULL,NULL,1,1,1,1.79869421370781707759e+09,1798694215.0,1798694216.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('vbpkb8a3ft-1',2,'vbpkb8a3ft',0,0,0,0,1.65575196743011474609e+01,1.65575196743011474609e+01,'test','succeeded',NULL,'exit code 0','pe2j9ctt97','5em2cv2kyx','15','debug',NULL,NULL,1,1,0,1.79869421713033652305e+09,1798694217.0,1798694218.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('f2gx6fxsmf-0',1,'f2gx6fxsmf',0,5,0,0,2.61591126918792724618e+01,2.02057747840881347651e+01,NULL,NULL,NULL,NULL,'3dkma8yjbv','6udmnift4j','16','debug',NULL,NULL,1,1,NULL,1.79869422060572910311e+09,1798694221.0,NULL,1.79869422725305390352e+09,NULL,NULL,5,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('f2gx6fxsmf-1',1,'f2gx6fxsmf',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'pgugg6sc2t',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79869422060572910311e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('zpvzbdpytf-0',1,'zpvzbdpytf',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('zpvzbdpytf-1',1,'zpvzbdpytf',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'g6u74njasf',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79869422143485355376e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('2b2qnqkhmd-0',1,'2b2qnqkhmd',0,0,0,0,0.0,0.0,'test','cancelled','user','it was cancelled: requested by test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.79869422166607499128e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('jvf3j5shq8-0',1,'jvf3j5shq8',0,0,0,0,2.23097195625305175789e+01,2.23097195625305175789e+01,'test','failed','checkpoint','exit code 85','5evqa2ppeq','22wkzpnrmf','18','debug',NULL,NULL,1,1,85,1.79869422180618691439e+09,1798694223.0,1798694223.0,NULL,NULL,600,0,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('jvf3j5shq8-0',2,'jvf3j5shq8',0,2,0,0,2.58181829452514648441e+01,2.36789450645446777335e+01,NULL,NULL,NULL,NULL,'a3rnh4pzvr','22wkzpnrmf','18','debug',NULL,NULL,1,1,NULL,1.79869422440716338158e+09,1798694224.0,NULL,1.79869422691182184216e+09,NULL,600,2,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('vh3p9mrhjy-0',1,'vh3p9mrhjy',0,0,0,0,2.50415928363800048832e+01,2.50415928363800048832e+01,'test','succeeded',NULL,'exit code 0','wshp352m5c','wshp352m5c','19','debug',NULL,NULL,1,1,0,1.7986942250844409466e+09,1798694226.0,1798694226.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('8wtmpx4na4-0',1,'8wtmpx4na4',0,0,0,0,2.61591126918792724618e+01,2.61591126918792724618e+01,'test','succeeded',NULL,'exit code 0','f89kzrhvxz','f89kzrhvxz','20','debug',NULL,NULL,1,1,0,1.79869422648215723033e+09,1798694227.0,1798694227.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_clusters" VALUES('test',84,0.0,1.79869422744999623298e+09,2.61591126918792724618e+01,0,0,0,'{"submits": {}, "submitted_at": {"": 1798694226.4821572}}',0,1.79869422724999618529e+09,1.79869420150725531576e+09,NULL,NULL,NULL,NULL,1.79869422813666224479e+09,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79869420110956525801e+09,'xmjst8ncq8','test','submitting to test','test','xmjst8ncq8-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79869420110956525801e+09,'xmjst8ncq8','test','submitting to test','test','xmjst8ncq8-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79869420146059298517e+09,'xmjst8ncq8','test','submitted as 1','test','xmjst8ncq8-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79869420146059298517e+09,'xmjst8ncq8','test','submitted as 2','test','xmjst8ncq8-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79869420151698374745e+09,'xmjst8ncq8','test','Priority','test','xmjst8ncq8-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79869420415500712393e+09,'xmjst8ncq8','test','started on node01 as 1','test','xmjst8ncq8-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79869420415500712393e+09,'xmjst8ncq8','test','started on node01 as 2','test','xmjst8ncq8-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79869420501802015303e+09,'xmjst8ncq8','test','its script has ended','test','xmjst8ncq8-1','running','finishing',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1798694205.56962,'xmjst8ncq8','test','exit code 0','test','xmjst8ncq8-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1798694205.56962,'xmjst8ncq8','test','exit code 1; attempt 2: retrying after exit_code','test','xmjst8ncq8-1','finishing','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(11,1.79869420558179807668e+09,'xmjst8ncq8','test','submitting to test','test','xmjst8ncq8-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(12,1.7986942056095762253e+09,'xmjst8ncq8','test','submitted as 3','test','xmjst8ncq8-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(13,1.79869420618858957285e+09,'xmjst8ncq8','test','started on node01 as 3','test','xmjst8ncq8-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(14,1.79869420762111663814e+09,'xmjst8ncq8','test','exit code 0','test','xmjst8ncq8-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(15,1.79869420773850059508e+09,'xmjst8ncq8','test','collected into /recorded/hpc-results/measured/run0-xmjst8ncq8','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(16,1798694207.81726,'ktnm3tuf6t','test','submitting to test','test','ktnm3tuf6t-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(17,1798694207.81726,'ktnm3tuf6t','test','submitting to test','test','ktnm3tuf6t-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(18,1.79869420785714554788e+09,'ktnm3tuf6t','test','submitted as 4','test','ktnm3tuf6t-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(19,1.79869420785714554788e+09,'ktnm3tuf6t','test','submitted as 5','test','ktnm3tuf6t-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(20,1.7986942080456109047e+09,'ktnm3tuf6t','test','started on node01 as 4','test','ktnm3tuf6t-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(21,1.7986942080456109047e+09,'ktnm3tuf6t','test','started on node01 as 5','test','ktnm3tuf6t-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(22,1.79869420812979173658e+09,'nz6af8et85','test','submitting to test','test','nz6af8et85-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(23,1.79869420812979173658e+09,'nz6af8et85','test','submitting to test','test','nz6af8et85-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(24,1.79869420817286825185e+09,'nz6af8et85','test','submitted as 6','test','nz6af8et85-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(25,1.79869420817286825185e+09,'nz6af8et85','test','submitted as 7','test','nz6af8et85-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(26,1.79869420818215775491e+09,'nz6af8et85','test','hold requested','test','nz6af8et85-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(27,1.79869420822145462037e+09,'nz6af8et85','test','BeginTime','test','nz6af8et85-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(28,1.79869420828514027599e+09,'nz6af8et85','test','held by the user; JobHeldUser','test','nz6af8et85-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(29,1.79869420828514027599e+09,'nz6af8et85','test','BeginTime','test','nz6af8et85-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(30,1.79869420834879326824e+09,'mdxgy76cyx','test','submitting to test','test','mdxgy76cyx-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(31,1.79869420834879326824e+09,'mdxgy76cyx','test','submitting to test','test','mdxgy76cyx-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(32,1.79869420837636661528e+09,'mdxgy76cyx','test','submitted as 8_0','test','mdxgy76cyx-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(33,1.79869420837636661528e+09,'mdxgy76cyx','test','submitted as 8_1','test','mdxgy76cyx-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(34,1.79869420909458684922e+09,'mdxgy76cyx','test','started on node01 as 8_0','test','mdxgy76cyx-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(35,1.79869420909458684922e+09,'mdxgy76cyx','test','started on node01 as 8_1','test','mdxgy76cyx-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(36,1.7986942102897932529e+09,'mdxgy76cyx','test','exit code 0','test','mdxgy76cyx-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(37,1.7986942102897932529e+09,'mdxgy76cyx','test','exit code 1; attempt 2: retrying after exit_code','test','mdxgy76cyx-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(38,1.79869421030434346203e+09,'mdxgy76cyx','test','submitting to test','test','mdxgy76cyx-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(39,1.7986942103368489742e+09,'mdxgy76cyx','test','submitted as 10','test','mdxgy76cyx-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(40,1.79869421100663733482e+09,'mdxgy76cyx','test','started on node01 as 10','test','mdxgy76cyx-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(41,1.79869421240177893633e+09,'mdxgy76cyx','test','exit code 0','test','mdxgy76cyx-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(42,1.79869421250298118595e+09,'mdxgy76cyx','test','collected into /recorded/hpc-results/measured/run3-mdxgy76cyx','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(43,1.79869421256883311273e+09,'j6z97zuy6x','test','submitting to test','test','j6z97zuy6x-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(44,1.79869421256883311273e+09,'j6z97zuy6x','test','submitting to test','test','j6z97zuy6x-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(45,1.79869421260167479514e+09,'j6z97zuy6x','test','submitted as 11_0','test','j6z97zuy6x-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(46,1.79869421260167479514e+09,'j6z97zuy6x','test','submitted as 11_1','test','j6z97zuy6x-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(47,1.79869421316475796698e+09,'j6z97zuy6x','test','started on node01 as 11_0','test','j6z97zuy6x-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(48,1.79869421316475796698e+09,'j6z97zuy6x','test','started on node01 as 11_1','test','j6z97zuy6x-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(49,1.7986942132400081158e+09,'prbn2nfpgm','test','submitting to test','test','prbn2nfpgm-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(50,1.7986942132400081158e+09,'prbn2nfpgm','test','submitting to test','test','prbn2nfpgm-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(51,1.79869421327087855339e+09,'prbn2nfpgm','test','submitted as 13_0','test','prbn2nfpgm-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(52,1.79869421327087855339e+09,'prbn2nfpgm','test','submitted as 13_1','test','prbn2nfpgm-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(53,1.79869421328035140037e+09,'prbn2nfpgm','test','hold requested','test','prbn2nfpgm-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(54,1.798694213641879797e+09,'prbn2nfpgm','test','held by the user; JobHeldUser','test','prbn2nfpgm-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(55,1.79869421371940279002e+09,'vbpkb8a3ft','test','offered to the workers','test','vbpkb8a3ft-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(56,1.79869421371940279002e+09,'vbpkb8a3ft','test','offered to the workers','test','vbpkb8a3ft-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(57,1.7986942137549591065e+09,'vbpkb8a3ft','test','submitting to test','test','vbpkb8a3ft-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(58,1.79869421378133702285e+09,'vbpkb8a3ft','test','submitted as 15','test','vbpkb8a3ft-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(59,1.79869421388350701328e+09,'prbn2nfpgm','test','BeginTime','test','prbn2nfpgm-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(60,1.7986942141553549767e+09,'vbpkb8a3ft','test','started on node01 as 15','test','vbpkb8a3ft-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(61,1.7986942141553549767e+09,'vbpkb8a3ft','test','started on node01 as 15','test','vbpkb8a3ft-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(62,1.79869421509051752089e+09,'vbpkb8a3ft','test','started on node01 as 15','test','vbpkb8a3ft-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(63,1.79869421712400174139e+09,'vbpkb8a3ft','test','exit code 0','test','vbpkb8a3ft-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(64,1.79869421712400174139e+09,'vbpkb8a3ft','test','exit code 1; attempt 2: retrying after exit_code','test','vbpkb8a3ft-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(65,1.79869421714295864107e+09,'vbpkb8a3ft','test','offered to the workers','test','vbpkb8a3ft-1','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(66,1.79869421765601778025e+09,'vbpkb8a3ft','test','started on node01 as 15','test','vbpkb8a3ft-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(67,1.7986942195986161232e+09,'vbpkb8a3ft','test','exit code 0','test','vbpkb8a3ft-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(68,1.79869422045394945146e+09,'vbpkb8a3ft','test','exit code 0','test','vbpkb8a3ft-2','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(69,1.79869422055113077161e+09,'vbpkb8a3ft','test','collected into /recorded/hpc-results/measured/run6-vbpkb8a3ft','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(70,1.79869422061694693567e+09,'f2gx6fxsmf','test','offered to the workers','test','f2gx6fxsmf-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(71,1.79869422061694693567e+09,'f2gx6fxsmf','test','offered to the workers','test','f2gx6fxsmf-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(72,1.79869422064586591725e+09,'f2gx6fxsmf','test','submitting to test','test','f2gx6fxsmf-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(73,1.79869422067511200904e+09,'f2gx6fxsmf','test','submitted as 16','test','f2gx6fxsmf-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(74,1.79869422100128173828e+09,'f2gx6fxsmf','test','the scheduler started it','test','f2gx6fxsmf-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(75,1.79869422130611515044e+09,'f2gx6fxsmf','test','started on node01 as 16','test','f2gx6fxsmf-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(76,1.79869422144557237629e+09,'zpvzbdpytf','test','offered to the workers','test','zpvzbdpytf-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(77,1.79869422144557237629e+09,'zpvzbdpytf','test','offered to the workers','test','zpvzbdpytf-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(78,1.79869422147671461104e+09,'zpvzbdpytf','test','submitting to test','test','zpvzbdpytf-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(79,1.79869422150501942631e+09,'zpvzbdpytf','test','submitted as 17','test','zpvzbdpytf-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(80,1.79869422151477169986e+09,'zpvzbdpytf','test','hold requested','test','zpvzbdpytf-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(81,1.79869422158041810996e+09,'zpvzbdpytf','test','taken back from the workers','test','zpvzbdpytf-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(82,1.79869422158041810996e+09,'zpvzbdpytf','test','BeginTime','test','zpvzbdpytf-2','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(83,1.79869422166929745672e+09,'2b2qnqkhmd','test','it was cancelled: requested by test','test','2b2qnqkhmd-0','waiting','cancelled',NULL,1);
INSERT INTO "hpc_events" VALUES(84,1.79869422216901826859e+09,'jvf3j5shq8','test','offered to the pilot warm','test','jvf3j5shq8-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(85,1.79869422223863601687e+09,'c92dstftxr','test','submitting to test','test','c92dstftxr-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(86,1.79869422226706671716e+09,'c92dstftxr','test','submitted as 18','test','c92dstftxr-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(87,1.79869422315652012825e+09,'c92dstftxr','test','started on node01 as 18','test','c92dstftxr-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(88,1.79869422340726375581e+09,'jvf3j5shq8','test','started on node01 as 18','test','jvf3j5shq8-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(89,1.79869422436047291758e+09,'jvf3j5shq8','test','exit code 85; it asked for 10m, and used 0s; attempt 2: going on with segment 1','test','jvf3j5shq8-0','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(90,1.79869422441746950151e+09,'jvf3j5shq8','test','offered to the pilot warm','test','jvf3j5shq8-0','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(91,1.79869422477505397795e+09,'jvf3j5shq8','test','started on node01 as 18','test','jvf3j5shq8-0','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(92,1.79869422508982729908e+09,'vh3p9mrhjy','test','submitting to test','test','vh3p9mrhjy-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(93,1.79869422512126302723e+09,'vh3p9mrhjy','test','submitted as 19','test','vh3p9mrhjy-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(94,1.79869422616484880448e+09,'vh3p9mrhjy','test','started on node01 as 19; exit code 0','test','vh3p9mrhjy-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(95,1.79869422630432057377e+09,'vh3p9mrhjy','test','collected into /recorded/hpc-results/study/study-vh3p9mrhjy','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(96,1.79869422648778915408e+09,'8wtmpx4na4','test','submitting to test','test','8wtmpx4na4-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(97,1.79869422651320481302e+09,'8wtmpx4na4','test','submitted as 20','test','8wtmpx4na4-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(98,1.79869422727540636064e+09,'8wtmpx4na4','test','started on node01 as 20; exit code 0','test','8wtmpx4na4-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(99,1.79869422739747738841e+09,'8wtmpx4na4','test','collected into /recorded/hpc-results/study/study-8wtmpx4na4','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(100,1.79869422744311213495e+09,'8wtmpx4na4','test','removed /recorded/scratch/study-8wtmpx4na4','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(101,1.79869422748075032236e+09,'vh3p9mrhjy','test','removed /recorded/scratch/study-vh3p9mrhjy','test',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_facts (
	set_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	facts JSON NOT NULL, 
	PRIMARY KEY (set_id, digest)
);
INSERT INTO "hpc_facts" VALUES('xmjst8ncq8','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('mdxgy76cyx','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('vbpkb8a3ft','46e6b3b80d1e786dd38ac8f2','{"hosts": ["node01"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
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
INSERT INTO "hpc_job_sets" VALUES('xmjst8ncq8','["/recorded", "dag", "run0", "submit", -1]','measured','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run0-xmjst8ncq8','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "separate"}','{}',1.79869420101498699192e+09,1.79869420773588895795e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('ktnm3tuf6t','["/recorded", "dag", "run1", "submit", -1]','running','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79869420774812150006e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('nz6af8et85','["/recorded", "dag", "run2", "submit", -1]','queued','/recorded','dag','run2','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79869420805750846858e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('mdxgy76cyx','["/recorded", "dag", "run3", "submit", -1]','measured','/recorded','dag','run3','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run3-mdxgy76cyx','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "array"}','{}',1.79869420829698586461e+09,1.7986942125005850792e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('j6z97zuy6x','["/recorded", "dag", "run4", "submit", -1]','running','/recorded','dag','run4','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79869421250912213329e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('prbn2nfpgm','["/recorded", "dag", "run5", "submit", -1]','queued','/recorded','dag','run5','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79869421318053102488e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('vbpkb8a3ft','["/recorded", "dag", "run6", "submit", -1]','measured','/recorded','dag','run6','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run6-vbpkb8a3ft','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "packed"}','{}',1.79869421365549039836e+09,1.79869422054969644543e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('f2gx6fxsmf','["/recorded", "dag", "run7", "submit", -1]','running','/recorded','dag','run7','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79869422055733013156e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('zpvzbdpytf','["/recorded", "dag", "run8", "submit", -1]','queued','/recorded','dag','run8','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79869422134296226504e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('2b2qnqkhmd','["/recorded", "dag", "run9", "submit", -1]','cancelled','/recorded','dag','run9','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{}','{}',1.7986942216319456101e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('jvf3j5shq8','["/recorded", "dag", "run10", "submit", -1]','long','/recorded','dag','run10','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{"retry": {"grow": 2.0}, "checkpoint": {"segments": 3}, "submit_as": "packed"}','{}',1.79869422169014406198e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('c92dstftxr','["/recorded", "", "c92dstftxr", "warm", -1]','pilot_warm','/recorded','','c92dstftxr','warm',-1,0,0,0,NULL,NULL,NULL,NULL,NULL,'{"submit_as": "packed"}','{}',1.79869422217556881905e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('vh3p9mrhjy','["/recorded", "dag", "study", "first.submit", -1]','study','/recorded','dag','study','first.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-vh3p9mrhjy','succeeded','{}','{}',1.79869422484458279607e+09,1.79869422630209279062e+09,'{"name": "first", "graph": {"first": [], "second": ["first"]}, "needs": {}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": [], "must_pass": [], "ref_params": [], "earlier_values": {}}','[]',0);
INSERT INTO "hpc_job_sets" VALUES('8wtmpx4na4','["/recorded", "dag", "study", "second.submit", -1]','study','/recorded','dag','study','second.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-8wtmpx4na4','succeeded','{}','{}',1.79869422631556558607e+09,1798694227.39536,'{"name": "second", "graph": {"first": [], "second": ["first"]}, "needs": {"first": "vh3p9mrhjy"}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null, "replaces": [], "must_pass": [], "ref_params": [], "earlier_values": {}}','[]',0);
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
INSERT INTO "hpc_jobs" VALUES('xmjst8ncq8-0','xmjst8ncq8','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,4.45010232925415,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xmjst8ncq8-1','xmjst8ncq8','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,6.50162267684936523437e+00,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ktnm3tuf6t-0','ktnm3tuf6t','test','running',0,0,22,1,0,NULL,NULL,NULL,NULL,NULL,6.94756031036376953125e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('ktnm3tuf6t-1','ktnm3tuf6t','test','running',1,0,22,1,0,NULL,NULL,NULL,NULL,NULL,6.94756031036376953125e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('nz6af8et85-0','nz6af8et85','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,7.187549591064453125e+00,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('nz6af8et85-1','nz6af8et85','test','queued',1,0,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,6.94756031036376953125e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('mdxgy76cyx-0','mdxgy76cyx','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,9.16582322120666503906e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('mdxgy76cyx-1','mdxgy76cyx','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.1286177158355712891e+01,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('j6z97zuy6x-0','j6z97zuy6x','test','running',0,0,18,1,0,NULL,NULL,NULL,NULL,NULL,1.20658843517303466792e+01,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('j6z97zuy6x-1','j6z97zuy6x','test','running',1,0,18,1,0,NULL,NULL,NULL,NULL,NULL,1.20658843517303466792e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('prbn2nfpgm-0','prbn2nfpgm','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,1.25452497005462646482e+01,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('prbn2nfpgm-1','prbn2nfpgm','test','queued',1,0,4,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.20658843517303466792e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('vbpkb8a3ft-0','vbpkb8a3ft','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.60213270187377929687e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('vbpkb8a3ft-1','vbpkb8a3ft','test','succeeded',1,0,8,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.84994690418243408203e+01,0,NULL,0,1,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('f2gx6fxsmf-0','f2gx6fxsmf','test','running',0,0,8,1,0,NULL,NULL,NULL,NULL,NULL,2.02057747840881347651e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('f2gx6fxsmf-1','f2gx6fxsmf','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.93384864330291748046e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('zpvzbdpytf-0','zpvzbdpytf','test','held',0,0,3,1,0,NULL,'taken back from the workers',NULL,NULL,NULL,2.04630033969879150386e+01,1,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('zpvzbdpytf-1','zpvzbdpytf','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,2.02057747840881347651e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('2b2qnqkhmd-0','2b2qnqkhmd','test','cancelled',0,0,1,1,0,'user','it was cancelled: requested by test',NULL,NULL,NULL,2.04630033969879150386e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('jvf3j5shq8-0','jvf3j5shq8','test','running',0,0,9,2,0,NULL,NULL,NULL,NULL,NULL,2.36789450645446777335e+01,0,NULL,0,0,0,'{}',1,1,0);
INSERT INTO "hpc_jobs" VALUES('vh3p9mrhjy-0','vh3p9mrhjy','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.50415928363800048832e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('8wtmpx4na4-0','8wtmpx4na4','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.61591126918792724618e+01,0,NULL,0,0,0,'{}',0,NULL,0);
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
INSERT INTO "hpc_pilots" VALUES('test','warm','c92dstftxr',NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_placements" VALUES('xmjst8ncq8','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-xmjst8ncq8',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('ktnm3tuf6t','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-ktnm3tuf6t',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('nz6af8et85','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-nz6af8et85',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('mdxgy76cyx','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-mdxgy76cyx',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('j6z97zuy6x','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-j6z97zuy6x',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('prbn2nfpgm','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-prbn2nfpgm',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('vbpkb8a3ft','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/measured-vbpkb8a3ft',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('f2gx6fxsmf','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/running-f2gx6fxsmf',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('zpvzbdpytf','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/queued-zpvzbdpytf',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('2b2qnqkhmd','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/cancelled-2b2qnqkhmd',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('jvf3j5shq8','test','[{"directives": ["#SBATCH --time=00:10:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 600, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {"walltime": 1}, "origin": 0}, {"directives": ["#SBATCH --time=00:20:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 1200, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/long-jvf3j5shq8',1,NULL,NULL,NULL,'warm',NULL,NULL,'{"scripts": ["sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78", "sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('c92dstftxr','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/pilot_warm-c92dstftxr',1,NULL,NULL,NULL,'warm','f17787e6057bc002',NULL,NULL);
INSERT INTO "hpc_placements" VALUES('vh3p9mrhjy','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-vh3p9mrhjy',1,NULL,1.79869422747867465026e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('8wtmpx4na4','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": ["first/"], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-8wtmpx4na4',1,NULL,1.79869422743884873391e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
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
INSERT INTO "hpc_samples" VALUES('xmjst8ncq8','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79869420101498699192e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('xmjst8ncq8','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79869420101498699192e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('mdxgy76cyx','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79869420829698586461e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('mdxgy76cyx','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79869420829698586461e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('vbpkb8a3ft','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79869421365549039836e+09,0,100.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
INSERT INTO "hpc_samples" VALUES('vbpkb8a3ft','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79869421365549039836e+09,0,200.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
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
INSERT INTO "hpc_worker_attempts" VALUES('vbpkb8a3ft-2',1,'vbpkb8a3ft',0,5,0,0,1.84994690418243408203e+01,1.30562207698822021486e+01,'test','succeeded',NULL,'exit code 0','5em2cv2kyx','5em2cv2kyx','15','debug',NULL,NULL,1,1,0,1.79869421374436688418e+09,1798694213.0,1798694219.0,1.79869421959381175037e+09,NULL,NULL,6,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('f2gx6fxsmf-2',1,'f2gx6fxsmf',0,6,0,0,2.61591126918792724618e+01,2.02057747840881347651e+01,NULL,NULL,NULL,NULL,'6udmnift4j','6udmnift4j','16','debug',NULL,NULL,1,1,NULL,1.79869422063971304889e+09,1798694220.0,NULL,1.79869422725305390352e+09,NULL,NULL,6,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('zpvzbdpytf-2',1,'zpvzbdpytf',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'jnnbf4krny','jnnbf4krny','17','debug',NULL,NULL,1,1,NULL,1.79869422147064208982e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_worker_attempts" VALUES('c92dstftxr-0',1,'c92dstftxr',0,4,0,0,2.61591126918792724618e+01,2.20490462779998779301e+01,NULL,NULL,NULL,NULL,'22wkzpnrmf','22wkzpnrmf','18','debug',NULL,NULL,1,1,NULL,1.79869422223268914228e+09,1798694222.0,NULL,1.79869422725305390352e+09,NULL,NULL,4,NULL,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_workers" VALUES('vbpkb8a3ft-2','vbpkb8a3ft','test','succeeded',2,1,10,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.93384864330291748046e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('f2gx6fxsmf-2','f2gx6fxsmf','test','running',2,1,11,1,0,NULL,NULL,NULL,NULL,NULL,1.99027535915374755859e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('zpvzbdpytf-2','zpvzbdpytf','test','queued',2,1,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,2.02057747840881347651e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('c92dstftxr-0','c92dstftxr','test','running',0,0,8,1,0,NULL,NULL,NULL,NULL,NULL,2.20490462779998779301e+01,0,NULL);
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
