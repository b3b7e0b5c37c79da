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
INSERT INTO "hpc_allocations" VALUES('caaqcie3rd','jw6v58seak','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('nev7tuihww','jw6v58seak','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('yyuhssj7ut','jw6v58seak','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('584ymp96pp','bcxfbgvqd8','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('wztnuve3n5','bcxfbgvqd8','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('vmb4r2ctj9','6q7j2pspkg','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('8c47mjg8fd','6q7j2pspkg','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('xh43679azp','xe2fkskbj4','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('wczqek39c4','xe2fkskbj4','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('8zmyt5n3q6','r3i6zuq27v','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('de3ccap7pj','pcn3nf3xqi','test','array',0,'[0, 1]');
INSERT INTO "hpc_allocations" VALUES('h3q9rgk7kq','erqeihmcs8','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('i8j4iyi3nb','4ycvmyu5dw','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('e5gd7bhsah','xb69des78v','test','worker',1,'[]');
INSERT INTO "hpc_allocations" VALUES('xbh8kfaa4m','gf5xmcpk3m','test','worker',0,'[]');
INSERT INTO "hpc_allocations" VALUES('ffca9ney5w','s4e3ddwr2n','test','job',0,'[]');
INSERT INTO "hpc_allocations" VALUES('2v9m787ypx','stdu6sz74u','test','job',0,'[]');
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
INSERT INTO "hpc_attempts" VALUES('jw6v58seak-0',1,'jw6v58seak',0,0,0,0,3.04706501960754394531e+00,3.04706501960754394531e+00,'test','succeeded',NULL,'exit code 0','caaqcie3rd','caaqcie3rd','1','debug',NULL,NULL,1,1,0,1.79857306275182819363e+09,1798573065.0,1798573066.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('jw6v58seak-1',1,'jw6v58seak',0,0,0,0,3.04706501960754394531e+00,3.04706501960754394531e+00,'test','failed','exit_code','exit code 1','nev7tuihww','nev7tuihww','2','debug',NULL,NULL,1,1,1,1.79857306275182819363e+09,1798573065.0,1798573066.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('jw6v58seak-1',2,'jw6v58seak',0,1,0,10,5.98386907577514648437e+00,5.98386907577514648437e+00,'test','succeeded',NULL,'exit code 0','yyuhssj7ut','yyuhssj7ut','3','debug',NULL,NULL,1,1,0,1.79857306677200436597e+09,1798573067.0,1798573068.0,1.79857306872710585596e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('bcxfbgvqd8-0',1,'bcxfbgvqd8',0,20,0,0,2.7229349851608276368e+01,7.11672997474670410156e+00,NULL,NULL,NULL,NULL,'584ymp96pp','584ymp96pp','4','debug',NULL,NULL,1,1,NULL,1.79857306898129487042e+09,1798573069.0,NULL,1.7985730899713771343e+09,NULL,NULL,20,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('bcxfbgvqd8-1',1,'bcxfbgvqd8',0,20,0,0,2.7229349851608276368e+01,7.11672997474670410156e+00,NULL,NULL,NULL,NULL,'wztnuve3n5','wztnuve3n5','5','debug',NULL,NULL,1,1,NULL,1.79857306898129487042e+09,1798573069.0,NULL,1.7985730899713771343e+09,NULL,NULL,20,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('6q7j2pspkg-0',1,'6q7j2pspkg',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'vmb4r2ctj9','vmb4r2ctj9','6','debug',NULL,NULL,1,1,NULL,1.79857306962411403654e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('6q7j2pspkg-1',1,'6q7j2pspkg',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'8c47mjg8fd','8c47mjg8fd','7','debug',NULL,NULL,1,1,NULL,1.79857306962411403654e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('xe2fkskbj4-0',1,'xe2fkskbj4',0,0,0,0,7.90345144271850585937e+00,7.90345144271850585937e+00,'test','succeeded',NULL,'exit code 0','wnfapsiufh','xh43679azp','8_0','debug',NULL,0,1,1,0,1.79857306999200296402e+09,1798573070.0,1798573071.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('xe2fkskbj4-1',1,'xe2fkskbj4',0,1,0,10,8.82264995574951171875e+00,8.82264995574951171875e+00,'test','failed','exit_code','exit code 1','5nxq5cs97z','xh43679azp','8_1','debug',NULL,1,1,1,1,1.79857306999200296402e+09,1798573070.0,1798573071.0,1.79857307155758571618e+09,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('xe2fkskbj4-1',2,'xe2fkskbj4',0,0,0,0,1.0141187906265258789e+01,1.0141187906265258789e+01,'test','succeeded',NULL,'exit code 0','wczqek39c4','wczqek39c4','10','debug',NULL,NULL,1,1,0,1.79857307186063623428e+09,1798573072.0,1798573073.0,NULL,NULL,NULL,1,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('r3i6zuq27v-0',1,'r3i6zuq27v',0,15,0,0,2.7229349851608276368e+01,1.19514472484588623051e+01,NULL,NULL,NULL,NULL,'qnn97zuagd','8zmyt5n3q6','11_0','debug',NULL,0,1,1,NULL,1.79857307394210147854e+09,1798573074.0,NULL,1.7985730899713771343e+09,NULL,NULL,15,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('r3i6zuq27v-1',1,'r3i6zuq27v',0,15,0,0,2.7229349851608276368e+01,1.19514472484588623051e+01,NULL,NULL,NULL,NULL,'mj7djfnfvx','8zmyt5n3q6','11_1','debug',NULL,1,1,1,NULL,1.79857307394210147854e+09,1798573074.0,NULL,1.7985730899713771343e+09,NULL,NULL,15,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('pcn3nf3xqi-0',1,'pcn3nf3xqi',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'s4rgxu64mu','de3ccap7pj','13_0','debug',NULL,0,1,1,NULL,1.7985730747446980476e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('pcn3nf3xqi-1',1,'pcn3nf3xqi',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'arcci24f42','de3ccap7pj','13_1','debug',NULL,1,1,1,NULL,1.7985730747446980476e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('erqeihmcs8-0',1,'erqeihmcs8',0,0,0,0,1.30701205730438232424e+01,1.30701205730438232424e+01,'test','succeeded',NULL,'exit code 0','n4bn7vz6gf','h3q9rgk7kq','15','debug',NULL,NULL,1,1,0,1.79857307506153893473e+09,1798573075.0,1798573076.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('erqeihmcs8-1',1,'erqeihmcs8',0,0,0,0,1.39804046154022216792e+01,1.39804046154022216792e+01,'test','failed','exit_code','exit code 1','3tvt8tcdhp','h3q9rgk7kq','15','debug',NULL,NULL,1,1,1,1.79857307506153893473e+09,1798573076.0,1798573077.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('erqeihmcs8-1',2,'erqeihmcs8',0,0,0,0,1.64846236705780029301e+01,1.64846236705780029301e+01,'test','succeeded',NULL,'exit code 0','sjzfwayceh','h3q9rgk7kq','15','debug',NULL,NULL,1,1,0,1.79857307864905834201e+09,1798573078.0,1798573079.0,NULL,NULL,NULL,1,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('4ycvmyu5dw-0',1,'4ycvmyu5dw',0,5,0,0,2.7229349851608276368e+01,2.11714925765991210946e+01,NULL,NULL,NULL,NULL,'5e2m9psb42','i8j4iyi3nb','16','debug',NULL,NULL,1,1,NULL,1.79857308246795654293e+09,1798573083.0,NULL,1.7985730899713771343e+09,NULL,NULL,5,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('4ycvmyu5dw-1',1,'4ycvmyu5dw',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'vinwadfihk',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79857308246795654293e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('xb69des78v-0',1,'xb69des78v',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('xb69des78v-1',1,'xb69des78v',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'hg43dwyxb5',NULL,NULL,NULL,NULL,NULL,1,1,NULL,1.79857308408696341516e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('mym36ektj7-0',1,'mym36ektj7',0,0,0,0,0.0,0.0,'test','cancelled','user','it was cancelled: requested by test',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.79857308437615847586e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('k8y43ucikp-0',1,'k8y43ucikp',0,0,0,0,2.30494413375854492178e+01,2.30494413375854492178e+01,'test','failed','checkpoint','exit code 85','nuztzqruch','xbh8kfaa4m','18','debug',NULL,NULL,1,1,85,1.79857308455234193803e+09,1798573085.0,1798573085.0,NULL,NULL,600,0,0,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('k8y43ucikp-0',2,'k8y43ucikp',0,2,0,0,2.65884554386138916015e+01,2.46440281867980957039e+01,NULL,NULL,NULL,NULL,'jzszz7sez3','xbh8kfaa4m','18','debug',NULL,NULL,1,1,NULL,1.79857308704611015314e+09,1798573087.0,NULL,1.79857308933091449738e+09,NULL,600,2,NULL,NULL,NULL,'["node01"]',NULL);
INSERT INTO "hpc_attempts" VALUES('s4e3ddwr2n-0',1,'s4e3ddwr2n',0,0,0,0,2.59497728347778320321e+01,2.59497728347778320321e+01,'test','succeeded',NULL,'exit code 0','ffca9ney5w','ffca9ney5w','19','debug',NULL,NULL,1,1,0,1.79857308773070597644e+09,1798573088.0,1798573088.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_attempts" VALUES('stdu6sz74u-0',1,'stdu6sz74u',0,0,0,0,2.7229349851608276368e+01,2.7229349851608276368e+01,'test','succeeded',NULL,'exit code 0','2v9m787ypx','2v9m787ypx','20','debug',NULL,NULL,1,1,0,1.79857308914322757721e+09,1798573089.0,1798573089.0,NULL,NULL,NULL,0,0,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_clusters" VALUES('test',85,0.0,1.79857309016256022458e+09,2.7229349851608276368e+01,0,0,0,'{"submits": {}, "submitted_at": {"": 1798573089.1432276}}',0,1.79857308996256017681e+09,1.79857306306951880451e+09,NULL,NULL,NULL,NULL,1.79857309084965419766e+09,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79857306276467561719e+09,'jw6v58seak','test','submitting to test','test','jw6v58seak-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79857306276467561719e+09,'jw6v58seak','test','submitting to test','test','jw6v58seak-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79857306304215240483e+09,'jw6v58seak','test','submitted as 1','test','jw6v58seak-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79857306304215240483e+09,'jw6v58seak','test','submitted as 2','test','jw6v58seak-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79857306307552766797e+09,'jw6v58seak','test','Priority','test','jw6v58seak-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79857306578620648384e+09,'jw6v58seak','test','started on node01 as 1','test','jw6v58seak-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79857306578620648384e+09,'jw6v58seak','test','started on node01 as 2','test','jw6v58seak-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79857306676653265955e+09,'jw6v58seak','test','exit code 0','test','jw6v58seak-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1.79857306676653265955e+09,'jw6v58seak','test','exit code 1; attempt 2: retrying after exit_code','test','jw6v58seak-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79857306677586793906e+09,'jw6v58seak','test','submitting to test','test','jw6v58seak-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(11,1.79857306682517838472e+09,'jw6v58seak','test','submitted as 3','test','jw6v58seak-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(12,1.79857306800380897524e+09,'jw6v58seak','test','started on node01 as 3','test','jw6v58seak-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(13,1.79857306875242924691e+09,'jw6v58seak','test','exit code 0','test','jw6v58seak-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(14,1798573068.89693,'jw6v58seak','test','collected into /recorded/hpc-results/measured/run0-jw6v58seak','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(15,1.79857306899018621441e+09,'bcxfbgvqd8','test','submitting to test','test','bcxfbgvqd8-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(16,1.79857306899018621441e+09,'bcxfbgvqd8','test','submitting to test','test','bcxfbgvqd8-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(17,1.79857306904528903962e+09,'bcxfbgvqd8','test','submitted as 4','test','bcxfbgvqd8-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(18,1.79857306904528903962e+09,'bcxfbgvqd8','test','submitted as 5','test','bcxfbgvqd8-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(19,1.79857306925318551063e+09,'bcxfbgvqd8','test','Priority','test','bcxfbgvqd8-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(20,1.79857306954184722903e+09,'bcxfbgvqd8','test','the scheduler started it','test','bcxfbgvqd8-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(21,1.79857306954184722903e+09,'bcxfbgvqd8','test','the scheduler started it','test','bcxfbgvqd8-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(22,1.79857306962770891194e+09,'6q7j2pspkg','test','submitting to test','test','6q7j2pspkg-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(23,1.79857306962770891194e+09,'6q7j2pspkg','test','submitting to test','test','6q7j2pspkg-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(24,1.79857306968453812602e+09,'6q7j2pspkg','test','submitted as 6','test','6q7j2pspkg-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(25,1.79857306968453812602e+09,'6q7j2pspkg','test','submitted as 7','test','6q7j2pspkg-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(26,1.79857306969739270214e+09,'6q7j2pspkg','test','hold requested','test','6q7j2pspkg-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(27,1.79857306976256132126e+09,'6q7j2pspkg','test','BeginTime','test','6q7j2pspkg-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(28,1.79857306986600279808e+09,'6q7j2pspkg','test','held by the user; JobHeldUser','test','6q7j2pspkg-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(29,1.79857306986600279808e+09,'6q7j2pspkg','test','BeginTime','test','6q7j2pspkg-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(30,1.79857306999632334714e+09,'xe2fkskbj4','test','submitting to test','test','xe2fkskbj4-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(31,1.79857306999632334714e+09,'xe2fkskbj4','test','submitting to test','test','xe2fkskbj4-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(32,1.79857307004533457754e+09,'xe2fkskbj4','test','submitted as 8_0','test','xe2fkskbj4-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(33,1.79857307004533457754e+09,'xe2fkskbj4','test','submitted as 8_1','test','xe2fkskbj4-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(34,1.79857307064604854578e+09,'xe2fkskbj4','test','started on node01 as 8_0','test','xe2fkskbj4-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(35,1.79857307064604854578e+09,'xe2fkskbj4','test','started on node01 as 8_1','test','xe2fkskbj4-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(36,1.7985730718532104492e+09,'xe2fkskbj4','test','exit code 0','test','xe2fkskbj4-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(37,1.7985730718532104492e+09,'xe2fkskbj4','test','exit code 1; attempt 2: retrying after exit_code','test','xe2fkskbj4-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(38,1.79857307186373710635e+09,'xe2fkskbj4','test','submitting to test','test','xe2fkskbj4-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(39,1.79857307188421416282e+09,'xe2fkskbj4','test','submitted as 10','test','xe2fkskbj4-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(40,1.79857307250502967835e+09,'xe2fkskbj4','test','the scheduler started it','test','xe2fkskbj4-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(41,1798573073.81719,'xe2fkskbj4','test','exit code 0','test','xe2fkskbj4-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(42,1.79857307389409589769e+09,'xe2fkskbj4','test','collected into /recorded/hpc-results/measured/run3-xe2fkskbj4','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(43,1.79857307395175909994e+09,'r3i6zuq27v','test','submitting to test','test','r3i6zuq27v-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(44,1.79857307395175909994e+09,'r3i6zuq27v','test','submitting to test','test','r3i6zuq27v-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(45,1.79857307401363372798e+09,'r3i6zuq27v','test','submitted as 11_0','test','r3i6zuq27v-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(46,1.79857307401363372798e+09,'r3i6zuq27v','test','submitted as 11_1','test','r3i6zuq27v-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(47,1.79857307468818855286e+09,'r3i6zuq27v','test','started on node01 as 11_0','test','r3i6zuq27v-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(48,1.79857307468818855286e+09,'r3i6zuq27v','test','started on node01 as 11_1','test','r3i6zuq27v-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(49,1.79857307475217485424e+09,'pcn3nf3xqi','test','submitting to test','test','pcn3nf3xqi-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(50,1.79857307475217485424e+09,'pcn3nf3xqi','test','submitting to test','test','pcn3nf3xqi-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(51,1.79857307478228235246e+09,'pcn3nf3xqi','test','submitted as 13_0','test','pcn3nf3xqi-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(52,1.79857307478228235246e+09,'pcn3nf3xqi','test','submitted as 13_1','test','pcn3nf3xqi-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(53,1.79857307479585647579e+09,'pcn3nf3xqi','test','hold requested','test','pcn3nf3xqi-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(54,1.79857307496622490883e+09,'pcn3nf3xqi','test','held by the user; JobHeldUser','test','pcn3nf3xqi-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(55,1.79857307508162713046e+09,'erqeihmcs8','test','offered to the workers','test','erqeihmcs8-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(56,1.79857307508162713046e+09,'erqeihmcs8','test','offered to the workers','test','erqeihmcs8-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(57,1.79857307512500834466e+09,'erqeihmcs8','test','submitting to test','test','erqeihmcs8-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(58,1.79857307517759871487e+09,'erqeihmcs8','test','submitted as 15','test','erqeihmcs8-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(59,1.79857307524322247507e+09,'pcn3nf3xqi','test','BeginTime','test','pcn3nf3xqi-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(60,1.79857307551247954367e+09,'erqeihmcs8','test','the scheduler started it','test','erqeihmcs8-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(61,1.7985730758150720596e+09,'erqeihmcs8','test','started on node01 as 15','test','erqeihmcs8-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(62,1.79857307672231745724e+09,'erqeihmcs8','test','started on node01 as 15','test','erqeihmcs8-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(63,1.79857307864237070081e+09,'erqeihmcs8','test','exit code 0','test','erqeihmcs8-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(64,1.79857307864237070081e+09,'erqeihmcs8','test','exit code 1; attempt 2: retrying after exit_code','test','erqeihmcs8-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(65,1.79857307867318344119e+09,'erqeihmcs8','test','offered to the workers','test','erqeihmcs8-1','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(66,1.79857307922512722015e+09,'erqeihmcs8','test','started on node01 as 15','test','erqeihmcs8-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(67,1.79857308129305982591e+09,'erqeihmcs8','test','exit code 0','test','erqeihmcs8-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(68,1.79857308222136688235e+09,'erqeihmcs8','test','exit code 0','test','erqeihmcs8-2','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(69,1.79857308235091114048e+09,'erqeihmcs8','test','collected into /recorded/hpc-results/measured/run6-erqeihmcs8','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(70,1.79857308249315357207e+09,'4ycvmyu5dw','test','offered to the workers','test','4ycvmyu5dw-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(71,1.79857308249315357207e+09,'4ycvmyu5dw','test','offered to the workers','test','4ycvmyu5dw-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(72,1.79857308253252506252e+09,'4ycvmyu5dw','test','submitting to test','test','4ycvmyu5dw-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(73,1.7985730825874459743e+09,'4ycvmyu5dw','test','submitted as 16','test','4ycvmyu5dw-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(74,1.79857308353723978995e+09,'4ycvmyu5dw','test','the scheduler started it','test','4ycvmyu5dw-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(75,1798573083.91405,'4ycvmyu5dw','test','started on node01 as 16','test','4ycvmyu5dw-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(76,1798573084.10092,'xb69des78v','test','offered to the workers','test','xb69des78v-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(77,1798573084.10092,'xb69des78v','test','offered to the workers','test','xb69des78v-1','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(78,1.79857308413021087646e+09,'xb69des78v','test','submitting to test','test','xb69des78v-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(79,1.79857308417044568066e+09,'xb69des78v','test','submitted as 17','test','xb69des78v-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(80,1.79857308418118953712e+09,'xb69des78v','test','hold requested','test','xb69des78v-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(81,1.7985730842677643299e+09,'xb69des78v','test','taken back from the workers','test','xb69des78v-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(82,1.7985730842677643299e+09,'xb69des78v','test','BeginTime','test','xb69des78v-2','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(83,1.79857308437792539593e+09,'mym36ektj7','test','it was cancelled: requested by test','test','mym36ektj7-0','waiting','cancelled',NULL,1);
INSERT INTO "hpc_events" VALUES(84,1.798573085013381958e+09,'k8y43ucikp','test','offered to the pilot warm','test','k8y43ucikp-0','waiting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(85,1.79857308511020612721e+09,'gf5xmcpk3m','test','submitting to test','test','gf5xmcpk3m-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(86,1.79857308515894675259e+09,'gf5xmcpk3m','test','submitted as 18','test','gf5xmcpk3m-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(87,1.79857308579091739655e+09,'k8y43ucikp','test','started on node01 as 18','test','k8y43ucikp-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(88,1.79857308579091739655e+09,'gf5xmcpk3m','test','started on node01 as 18','test','gf5xmcpk3m-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(89,1.79857308697393918038e+09,'k8y43ucikp','test','exit code 85; it asked for 10m, and used 0s; attempt 2: going on with segment 1','test','k8y43ucikp-0','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(90,1.7985730870647234917e+09,'k8y43ucikp','test','offered to the pilot warm','test','k8y43ucikp-0','waiting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(91,1.79857308738065481187e+09,'k8y43ucikp','test','started on node01 as 18','test','k8y43ucikp-0','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(92,1.7985730877340919972e+09,'s4e3ddwr2n','test','submitting to test','test','s4e3ddwr2n-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(93,1.79857308776800227162e+09,'s4e3ddwr2n','test','submitted as 19','test','s4e3ddwr2n-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(94,1.79857308873110246661e+09,'s4e3ddwr2n','test','started on node01 as 19; exit code 0','test','s4e3ddwr2n-0','queued','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(95,1.79857308892256903651e+09,'s4e3ddwr2n','test','collected into /recorded/hpc-results/study/study-s4e3ddwr2n','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(96,1.79857308914674019818e+09,'stdu6sz74u','test','submitting to test','test','stdu6sz74u-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(97,1.79857308920263481146e+09,'stdu6sz74u','test','submitted as 20','test','stdu6sz74u-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(98,1.79857308967560887338e+09,'stdu6sz74u','test','the scheduler started it','test','stdu6sz74u-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(99,1.7985730899994177818e+09,'stdu6sz74u','test','exit code 0','test','stdu6sz74u-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(100,1.798573090126896143e+09,'stdu6sz74u','test','collected into /recorded/hpc-results/study/study-stdu6sz74u','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(101,1.79857309027096295356e+09,'stdu6sz74u','test','removed /recorded/scratch/study-stdu6sz74u','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(102,1.79857309032434225081e+09,'s4e3ddwr2n','test','removed /recorded/scratch/study-s4e3ddwr2n','test',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_facts (
	set_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	facts JSON NOT NULL, 
	PRIMARY KEY (set_id, digest)
);
INSERT INTO "hpc_facts" VALUES('jw6v58seak','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('xe2fkskbj4','44f58be1e964577974ff3f11','{"hosts": ["localhost"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
INSERT INTO "hpc_facts" VALUES('erqeihmcs8','46e6b3b80d1e786dd38ac8f2','{"hosts": ["node01"], "cpu": "AMD EPYC", "kernel": "Linux 7.3.0-fc-v793", "scheduler": "slurm-wlm 22.05.8", "modules": [], "script": "sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac", "resources.nodes": 1, "resources.cpus": 1, "cluster": "test"}');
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
INSERT INTO "hpc_job_sets" VALUES('jw6v58seak','["/recorded", "dag", "run0", "submit", -1]','measured','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run0-jw6v58seak','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "separate"}','{}',1.79857306265295720099e+09,1.79857306889526295662e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('bcxfbgvqd8','["/recorded", "dag", "run1", "submit", -1]','running','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.7985730689091043472e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('6q7j2pspkg','["/recorded", "dag", "run2", "submit", -1]','queued','/recorded','dag','run2','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79857306956231951708e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('xe2fkskbj4','["/recorded", "dag", "run3", "submit", -1]','measured','/recorded','dag','run3','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run3-xe2fkskbj4','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "array"}','{}',1.79857306989170432093e+09,1.79857307389311599733e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('r3i6zuq27v','["/recorded", "dag", "run4", "submit", -1]','running','/recorded','dag','run4','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79857307389731717111e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('pcn3nf3xqi','["/recorded", "dag", "run5", "submit", -1]','queued','/recorded','dag','run5','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79857307469730663294e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('erqeihmcs8','["/recorded", "dag", "run6", "submit", -1]','measured','/recorded','dag','run6','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run6-erqeihmcs8','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "packed"}','{}',1.79857307498309016225e+09,1.79857308234971547127e+09,NULL,'[]',0);
INSERT INTO "hpc_job_sets" VALUES('4ycvmyu5dw','["/recorded", "dag", "run7", "submit", -1]','running','/recorded','dag','run7','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79857308236259388922e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('xb69des78v','["/recorded", "dag", "run8", "submit", -1]','queued','/recorded','dag','run8','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79857308396189665786e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('mym36ektj7','["/recorded", "dag", "run9", "submit", -1]','cancelled','/recorded','dag','run9','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{}','{}',1.79857308432203841209e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('k8y43ucikp','["/recorded", "dag", "run10", "submit", -1]','long','/recorded','dag','run10','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{"retry": {"grow": 2.0}, "checkpoint": {"segments": 3}, "submit_as": "packed"}','{}',1.79857308439139676088e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('gf5xmcpk3m','["/recorded", "", "gf5xmcpk3m", "warm", -1]','pilot_warm','/recorded','','gf5xmcpk3m','warm',-1,0,0,0,NULL,NULL,NULL,NULL,NULL,'{"submit_as": "packed"}','{}',1.798573085021201849e+09,NULL,NULL,NULL,0);
INSERT INTO "hpc_job_sets" VALUES('s4e3ddwr2n','["/recorded", "dag", "study", "first.submit", -1]','study','/recorded','dag','study','first.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-s4e3ddwr2n','succeeded','{}','{}',1.79857308746801567073e+09,1.7985730889213628769e+09,'{"name": "first", "graph": {"first": [], "second": ["first"]}, "needs": {}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null}','[]',0);
INSERT INTO "hpc_job_sets" VALUES('stdu6sz74u','["/recorded", "dag", "study", "second.submit", -1]','study','/recorded','dag','study','second.submit',-1,0,1,0,NULL,NULL,'tester','/recorded/hpc-results/study/study-stdu6sz74u','succeeded','{}','{}',1.79857308893108487125e+09,1.79857309012203931807e+09,'{"name": "second", "graph": {"first": [], "second": ["first"]}, "needs": {"first": "s4e3ddwr2n"}, "is_sweep": false, "values": {}, "continues": null, "whole_size": null}','[]',0);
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
INSERT INTO "hpc_jobs" VALUES('jw6v58seak-0','jw6v58seak','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,3.99013280868530273437e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('jw6v58seak-1','jw6v58seak','test','succeeded',1,0,10,2,0,NULL,'exit code 0',NULL,NULL,NULL,5.98386907577514648437e+00,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('bcxfbgvqd8-0','bcxfbgvqd8','test','running',0,0,25,1,0,NULL,NULL,NULL,NULL,NULL,6.79323601722717285156e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('bcxfbgvqd8-1','bcxfbgvqd8','test','running',1,0,25,1,0,NULL,NULL,NULL,NULL,NULL,6.79323601722717285156e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('6q7j2pspkg-0','6q7j2pspkg','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,7.11672997474670410156e+00,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('6q7j2pspkg-1','6q7j2pspkg','test','queued',1,0,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,6.79323601722717285156e+00,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xe2fkskbj4-0','xe2fkskbj4','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,9.10336256027221679687e+00,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xe2fkskbj4-1','xe2fkskbj4','test','succeeded',1,0,12,2,0,NULL,'exit code 0',NULL,NULL,NULL,1.1064974069595336914e+01,0,NULL,0,1,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('r3i6zuq27v-0','r3i6zuq27v','test','running',0,0,19,1,0,NULL,NULL,NULL,NULL,NULL,1.19514472484588623051e+01,0,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('r3i6zuq27v-1','r3i6zuq27v','test','running',1,0,19,1,0,NULL,NULL,NULL,NULL,NULL,1.19514472484588623051e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('pcn3nf3xqi-0','pcn3nf3xqi','test','held',0,0,6,1,0,NULL,'JobHeldUser',NULL,NULL,NULL,1.22181248664855957031e+01,1,NULL,0,0,0,'{"N": 1}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('pcn3nf3xqi-1','pcn3nf3xqi','test','queued',1,0,4,1,0,NULL,'BeginTime',NULL,NULL,NULL,1.19514472484588623051e+01,0,NULL,0,0,0,'{"N": 2}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('erqeihmcs8-0','erqeihmcs8','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.59023270606994628906e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('erqeihmcs8-1','erqeihmcs8','test','succeeded',1,0,8,2,0,NULL,'exit code 0',NULL,NULL,NULL,18.5549898147583,0,NULL,0,1,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('4ycvmyu5dw-0','4ycvmyu5dw','test','running',0,0,8,1,0,NULL,NULL,NULL,NULL,NULL,2.11714925765991210946e+01,0,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('4ycvmyu5dw-1','4ycvmyu5dw','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,1.97280368804931640625e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xb69des78v-0','xb69des78v','test','held',0,0,3,1,0,NULL,'taken back from the workers',NULL,NULL,NULL,2.14963519573211669921e+01,1,NULL,0,0,0,'{"N": 1}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('xb69des78v-1','xb69des78v','test','queued',1,0,1,1,0,NULL,NULL,NULL,NULL,NULL,2.11714925765991210946e+01,0,NULL,0,0,0,'{"N": 2}',1,NULL,0);
INSERT INTO "hpc_jobs" VALUES('mym36ektj7-0','mym36ektj7','test','cancelled',0,0,1,1,0,'user','it was cancelled: requested by test',NULL,NULL,NULL,2.14963519573211669921e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('k8y43ucikp-0','k8y43ucikp','test','running',0,0,9,2,0,NULL,NULL,NULL,NULL,NULL,2.46440281867980957039e+01,0,NULL,0,0,0,'{}',1,1,0);
INSERT INTO "hpc_jobs" VALUES('s4e3ddwr2n-0','s4e3ddwr2n','test','succeeded',0,0,4,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.59497728347778320321e+01,0,NULL,0,0,0,'{}',0,NULL,0);
INSERT INTO "hpc_jobs" VALUES('stdu6sz74u-0','stdu6sz74u','test','succeeded',0,0,5,1,0,NULL,'exit code 0',NULL,NULL,NULL,2.7229349851608276368e+01,0,NULL,0,0,0,'{}',0,NULL,0);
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
INSERT INTO "hpc_pilots" VALUES('test','warm','gf5xmcpk3m',NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_placements" VALUES('jw6v58seak','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-jw6v58seak',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('bcxfbgvqd8','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-bcxfbgvqd8',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('6q7j2pspkg','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-6q7j2pspkg',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('xe2fkskbj4','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/measured-xe2fkskbj4',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('r3i6zuq27v','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/running-r3i6zuq27v',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('pcn3nf3xqi','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/queued-pcn3nf3xqi',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('erqeihmcs8','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/measured-erqeihmcs8',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:17c89d547fbeaf84e41b72ee40fab44c421f528308d6cbfad899eaf3020377ac"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('4ycvmyu5dw','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/running-4ycvmyu5dw',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:8a2d960fb419095199a55597499dd58ef7c5bf277bef14d59832d2daf57e1d6b"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('xb69des78v','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}, {"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/queued-xb69des78v',1,NULL,NULL,NULL,NULL,'own',NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('mym36ektj7','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/cancelled-mym36ektj7',1,NULL,NULL,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('k8y43ucikp','test','[{"directives": ["#SBATCH --time=00:10:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 600, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {"walltime": 1}, "origin": 0}, {"directives": ["#SBATCH --time=00:20:00"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": 1200, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": ["SBATCH_TIMELIMIT"], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/long-k8y43ucikp',1,NULL,NULL,NULL,'warm',NULL,NULL,'{"scripts": ["sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78", "sha256:1166145e380c72d0ac296615558a9517efaf2062d62f436136ed329d2847ee78"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('gf5xmcpk3m','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": null}]','/recorded/scratch/pilot_warm-gf5xmcpk3m',1,NULL,NULL,NULL,'warm','8f81270418026b96',NULL,NULL);
INSERT INTO "hpc_placements" VALUES('s4e3ddwr2n','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-s4e3ddwr2n',1,NULL,1.79857309032307410238e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
INSERT INTO "hpc_placements" VALUES('stdu6sz74u','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null, "name": null, "site_may_requeue": false, "index_variable": null, "throttle": null, "overruled": [], "furnished": [], "logs": [], "ranks": null, "gpus": null, "exclusive": false, "larger": {}, "origin": 0}]','/recorded/scratch/study-stdu6sz74u',1,NULL,1.79857309026407623285e+09,NULL,NULL,NULL,NULL,'{"scripts": ["sha256:a17fcf0a2f50e2d495e4f90ce263410edc183add6c62699a2facbccf60410f74"], "inputs": {}, "source": null}');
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
INSERT INTO "hpc_samples" VALUES('jw6v58seak','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79857306265295720099e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('jw6v58seak','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79857306265295720099e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('xe2fkskbj4','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79857306989170432093e+09,0,100.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('xe2fkskbj4','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79857306989170432093e+09,0,200.0,NULL,NULL,NULL,'MB/s','44f58be1e964577974ff3f11');
INSERT INTO "hpc_samples" VALUES('erqeihmcs8','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79857307498309016225e+09,0,100.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
INSERT INTO "hpc_samples" VALUES('erqeihmcs8','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79857307498309016225e+09,0,200.0,NULL,NULL,NULL,'MB/s','46e6b3b80d1e786dd38ac8f2');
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
INSERT INTO "hpc_worker_attempts" VALUES('erqeihmcs8-2',1,'erqeihmcs8',0,5,0,0,18.5549898147583,1.30701205730438232424e+01,'test','succeeded',NULL,'exit code 0','h3q9rgk7kq','h3q9rgk7kq','15','debug',NULL,NULL,1,1,0,1.79857307511936449998e+09,1798573075.0,1798573081.0,1.79857308129001784323e+09,NULL,NULL,6,0,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('4ycvmyu5dw-2',1,'4ycvmyu5dw',0,6,0,0,2.7229349851608276368e+01,2.11714925765991210946e+01,NULL,NULL,NULL,NULL,'i8j4iyi3nb','i8j4iyi3nb','16','debug',NULL,NULL,1,1,NULL,1.79857308252460670471e+09,1798573083.0,NULL,1.7985730899713771343e+09,NULL,NULL,6,NULL,NULL,NULL,'["localhost"]',NULL);
INSERT INTO "hpc_worker_attempts" VALUES('xb69des78v-2',1,'xb69des78v',0,0,0,0,0.0,0.0,NULL,NULL,NULL,NULL,'e5gd7bhsah','e5gd7bhsah','17','debug',NULL,NULL,1,1,NULL,1.79857308412721014021e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_worker_attempts" VALUES('gf5xmcpk3m-0',1,'gf5xmcpk3m',0,4,0,0,2.7229349851608276368e+01,2.30494413375854492178e+01,NULL,NULL,NULL,NULL,'xbh8kfaa4m','xbh8kfaa4m','18','debug',NULL,NULL,1,1,NULL,1.79857308510714507102e+09,1798573085.0,NULL,1.7985730899713771343e+09,NULL,NULL,4,NULL,NULL,NULL,'["localhost"]',NULL);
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
INSERT INTO "hpc_workers" VALUES('erqeihmcs8-2','erqeihmcs8','test','succeeded',2,1,11,1,0,NULL,'exit code 0',NULL,NULL,NULL,1.94500610828399658203e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('4ycvmyu5dw-2','4ycvmyu5dw','test','running',2,1,11,1,0,NULL,NULL,NULL,NULL,NULL,2.07919814586639404305e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('xb69des78v-2','xb69des78v','test','queued',2,1,3,1,0,NULL,'BeginTime',NULL,NULL,NULL,2.11714925765991210946e+01,0,NULL);
INSERT INTO "hpc_workers" VALUES('gf5xmcpk3m-0','gf5xmcpk3m','test','running',0,0,8,1,0,NULL,NULL,NULL,NULL,NULL,2.30494413375854492178e+01,0,NULL);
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
INSERT INTO "sqlite_sequence" VALUES('hpc_events',102);
COMMIT;
