BEGIN TRANSACTION;
CREATE TABLE hpc_attempts (
	job_id TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	PRIMARY KEY (job_id, attempt)
);
INSERT INTO "hpc_attempts" VALUES('a8g4u762jk-0',1,'a8g4u762jk','test','batch','succeeded',NULL,'exit code 0','vhzfk52sv9','1','debug',NULL,1,1,0,1.79836802679614090921e+09,1798368029.0,1798368030.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('a8g4u762jk-1',1,'a8g4u762jk','test','batch','failed','exit_code','exit code 1','jbn2cyguwb','2','debug',NULL,1,1,1,1.79836802679616069794e+09,1798368029.0,1798368030.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('a8g4u762jk-1',2,'a8g4u762jk','test','batch','succeeded',NULL,'exit code 0','srzickam3b','3','debug',NULL,1,1,0,1.79836803071816158294e+09,1798368031.0,1798368032.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('qciawwh4nc-0',1,'qciawwh4nc','test','batch','succeeded',NULL,'exit code 0','i4v4sciy77','8_0','debug',NULL,1,1,0,1.79836803405401682853e+09,1798368034.0,1798368035.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('qciawwh4nc-1',1,'qciawwh4nc','test','batch','failed','exit_code','exit code 1','eagumqjppm','8_1','debug',NULL,1,1,1,1.79836803405403661726e+09,1798368034.0,1798368035.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('qciawwh4nc-1',2,'qciawwh4nc','test','batch','succeeded',NULL,'exit code 0','xvtsrnrear','10','debug',NULL,1,1,0,1.79836803594147872928e+09,1798368036.0,1798368037.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('bue238wx5j-0',1,'bue238wx5j','test','packed','succeeded',NULL,'exit code 0','d7cytz4tp5','15','debug',NULL,1,1,0,1.79836804032148694998e+09,1798368041.0,1798368042.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('bue238wx5j-1',1,'bue238wx5j','test','packed','failed','exit_code','exit code 1','2vphcfxmhi','15','debug',NULL,1,1,1,1.7983680403215124607e+09,1798368042.0,1798368043.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('bue238wx5j-2',1,'bue238wx5j','test','worker','succeeded',NULL,'exit code 0','e68gxtc4mp','15','debug',NULL,1,1,0,1.79836804070247888564e+09,1798368041.0,1798368044.0,3,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('bue238wx5j-1',2,'bue238wx5j','test','packed','succeeded',NULL,'exit code 0','q77w4i3ys4','16','debug',NULL,1,1,0,1.79836804501381111146e+09,1798368045.0,1798368046.0,1,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('bue238wx5j-3',1,'bue238wx5j','test','worker','succeeded',NULL,'exit code 0','azczw6avsw','16','debug',NULL,1,1,0,1.79836804505538058285e+09,1798368045.0,1798368047.0,2,0,NULL,NULL);
INSERT INTO "hpc_attempts" VALUES('9vncn8yuu3-0',1,'9vncn8yuu3','test','batch','cancelled','user','it was cancelled',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.7983680503596904278e+09,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_carriers (
	token TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	PRIMARY KEY (token)
);
INSERT INTO "hpc_carriers" VALUES('vhzfk52sv9','a8g4u762jk','test');
INSERT INTO "hpc_carriers" VALUES('jbn2cyguwb','a8g4u762jk','test');
INSERT INTO "hpc_carriers" VALUES('srzickam3b','a8g4u762jk','test');
INSERT INTO "hpc_carriers" VALUES('tn6xyjhajh','nikxuvfgre','test');
INSERT INTO "hpc_carriers" VALUES('873saeei75','nikxuvfgre','test');
INSERT INTO "hpc_carriers" VALUES('ajkqa54um6','ajsfpu7ksf','test');
INSERT INTO "hpc_carriers" VALUES('4a8xe2qk58','ajsfpu7ksf','test');
INSERT INTO "hpc_carriers" VALUES('zerj2a9dja','qciawwh4nc','test');
INSERT INTO "hpc_carriers" VALUES('xvtsrnrear','qciawwh4nc','test');
INSERT INTO "hpc_carriers" VALUES('3h3ixj3mqg','xbejjyz3gc','test');
INSERT INTO "hpc_carriers" VALUES('sakdxb44us','ktvtypfk62','test');
INSERT INTO "hpc_carriers" VALUES('e68gxtc4mp','bue238wx5j','test');
INSERT INTO "hpc_carriers" VALUES('azczw6avsw','bue238wx5j','test');
INSERT INTO "hpc_carriers" VALUES('5cmjaymzi9','yyaqg7quz2','test');
INSERT INTO "hpc_carriers" VALUES('5ect9guesn','5mwmsdnxad','test');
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
	reap_summary TEXT, 
	PRIMARY KEY (name)
);
INSERT INTO "hpc_clusters" VALUES('test',64,0.0,1.79836805031847143171e+09,2.33271360397338867187e+01,1,0,0,'{"submits": {}, "submitted_at": {"": 1798368049.936223}}',0,1.79836805011847138406e+09,1.79836802679133534428e+09,NULL,NULL,NULL,NULL);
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
INSERT INTO "hpc_events" VALUES(1,1.79836802679761981966e+09,'a8g4u762jk','test','submitting to test','test','a8g4u762jk-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(2,1.79836802679761981966e+09,'a8g4u762jk','test','submitting to test','test','a8g4u762jk-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(3,1.79836802682329225536e+09,'a8g4u762jk','test','submitted as 1','test','a8g4u762jk-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(4,1.79836802682329225536e+09,'a8g4u762jk','test','submitted as 2','test','a8g4u762jk-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(5,1.79836802704241943357e+09,'a8g4u762jk','test','Priority','test','a8g4u762jk-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(6,1.79836802970347166058e+09,'a8g4u762jk','test','started on node01 as 1','test','a8g4u762jk-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(7,1.79836802970347166058e+09,'a8g4u762jk','test','started on node01 as 2','test','a8g4u762jk-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(8,1.79836803070864462853e+09,'a8g4u762jk','test','exit code 0','test','a8g4u762jk-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(9,1.79836803070864462853e+09,'a8g4u762jk','test','exit code 1; attempt 2: retrying after exit_code','test','a8g4u762jk-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(10,1.79836803072003412248e+09,'a8g4u762jk','test','submitting to test','test','a8g4u762jk-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(11,1.79836803076894044877e+09,'a8g4u762jk','test','submitted as 3','test','a8g4u762jk-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(12,1.79836803206041026112e+09,'a8g4u762jk','test','started on node01 as 3','test','a8g4u762jk-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(13,1.79836803284180450439e+09,'a8g4u762jk','test','exit code 0','test','a8g4u762jk-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(14,1.7983680329875645638e+09,'a8g4u762jk','test','collected into /recorded/hpc-results/measured/run0-a8g4u762jk','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(15,1.79836803310688114168e+09,'nikxuvfgre','test','submitting to test','test','nikxuvfgre-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(16,1.79836803310688114168e+09,'nikxuvfgre','test','submitting to test','test','nikxuvfgre-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(17,1798368033.17301,'nikxuvfgre','test','submitted as 4','test','nikxuvfgre-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(18,1798368033.17301,'nikxuvfgre','test','submitted as 5','test','nikxuvfgre-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(19,1.79836803336465263364e+09,'nikxuvfgre','test','Priority','test','nikxuvfgre-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(20,1.79836803362606763843e+09,'nikxuvfgre','test','started on node01 as 4','test','nikxuvfgre-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(21,1.79836803362606763843e+09,'nikxuvfgre','test','started on node01 as 5','test','nikxuvfgre-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(22,1.7983680337136189937e+09,'ajsfpu7ksf','test','submitting to test','test','ajsfpu7ksf-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(23,1.7983680337136189937e+09,'ajsfpu7ksf','test','submitting to test','test','ajsfpu7ksf-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(24,1.7983680337878649235e+09,'ajsfpu7ksf','test','submitted as 6','test','ajsfpu7ksf-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(25,1.7983680337878649235e+09,'ajsfpu7ksf','test','submitted as 7','test','ajsfpu7ksf-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(26,1.79836803380161142345e+09,'ajsfpu7ksf','test','hold requested','test','ajsfpu7ksf-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(27,1.79836803386100077626e+09,'ajsfpu7ksf','test','BeginTime','test','ajsfpu7ksf-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(28,1.79836803395440864559e+09,'ajsfpu7ksf','test','held by the user; JobHeldUser','test','ajsfpu7ksf-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(29,1.79836803395440864559e+09,'ajsfpu7ksf','test','BeginTime','test','ajsfpu7ksf-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(30,1.79836803406622791285e+09,'qciawwh4nc','test','submitting to test','test','qciawwh4nc-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(31,1.79836803406622791285e+09,'qciawwh4nc','test','submitting to test','test','qciawwh4nc-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(32,1.79836803411990380288e+09,'qciawwh4nc','test','submitted as 8_0','test','qciawwh4nc-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(33,1.79836803411990380288e+09,'qciawwh4nc','test','submitted as 8_1','test','qciawwh4nc-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(34,1.79836803479452347759e+09,'qciawwh4nc','test','started on node01 as 8_0','test','qciawwh4nc-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(35,1.79836803479452347759e+09,'qciawwh4nc','test','started on node01 as 8_1','test','qciawwh4nc-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(36,1.7983680359287583828e+09,'qciawwh4nc','test','exit code 0','test','qciawwh4nc-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(37,1.7983680359287583828e+09,'qciawwh4nc','test','exit code 1; attempt 2: retrying after exit_code','test','qciawwh4nc-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(38,1.79836803594285607335e+09,'qciawwh4nc','test','submitting to test','test','qciawwh4nc-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(39,1.79836803599825930592e+09,'qciawwh4nc','test','submitted as 10','test','qciawwh4nc-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(40,1.7983680367733490467e+09,'qciawwh4nc','test','started on node01 as 10','test','qciawwh4nc-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(41,1.7983680377524871826e+09,'qciawwh4nc','test','its script has ended','test','qciawwh4nc-1','running','finishing',NULL,2);
INSERT INTO "hpc_events" VALUES(42,1.79836803840166807176e+09,'qciawwh4nc','test','exit code 0','test','qciawwh4nc-1','finishing','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(43,1.79836803849949574468e+09,'qciawwh4nc','test','collected into /recorded/hpc-results/measured/run3-qciawwh4nc','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(44,1.79836803866615557671e+09,'xbejjyz3gc','test','submitting to test','test','xbejjyz3gc-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(45,1.79836803866615557671e+09,'xbejjyz3gc','test','submitting to test','test','xbejjyz3gc-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(46,1.79836803876626920694e+09,'xbejjyz3gc','test','submitted as 11_0','test','xbejjyz3gc-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(47,1.79836803876626920694e+09,'xbejjyz3gc','test','submitted as 11_1','test','xbejjyz3gc-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(48,1.79836803987061715119e+09,'xbejjyz3gc','test','started on node01 as 11_0','test','xbejjyz3gc-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(49,1.79836803987061715119e+09,'xbejjyz3gc','test','started on node01 as 11_1','test','xbejjyz3gc-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(50,1.79836803998575520515e+09,'ktvtypfk62','test','submitting to test','test','ktvtypfk62-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(51,1.79836803998575520515e+09,'ktvtypfk62','test','submitting to test','test','ktvtypfk62-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(52,1.79836804002685356142e+09,'ktvtypfk62','test','submitted as 13_0','test','ktvtypfk62-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(53,1.79836804002685356142e+09,'ktvtypfk62','test','submitted as 13_1','test','ktvtypfk62-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(54,1.79836804003265738486e+09,'ktvtypfk62','test','hold requested','test','ktvtypfk62-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(55,1.79836804021079587939e+09,'ktvtypfk62','test','held by the user; JobHeldUser','test','ktvtypfk62-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(56,1.7983680403286371231e+09,'bue238wx5j','test','submitting to test','test','bue238wx5j-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(57,1.7983680403286371231e+09,'bue238wx5j','test','submitting to test','test','bue238wx5j-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(58,1.79836804066876816752e+09,'bue238wx5j','test','offered to the workers','test','bue238wx5j-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(59,1.79836804066876816752e+09,'bue238wx5j','test','offered to the workers','test','bue238wx5j-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(60,1.7983680407171640396e+09,'bue238wx5j','test','submitting to test','test','bue238wx5j-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(61,1.79836804078423547741e+09,'bue238wx5j','test','submitted as 15','test','bue238wx5j-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(62,1.79836804089022040363e+09,'ktvtypfk62','test','BeginTime','test','ktvtypfk62-1','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(63,1.79836804180721807479e+09,'bue238wx5j','test','started on node01 as 15','test','bue238wx5j-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(64,1.79836804180721807479e+09,'bue238wx5j','test','started on node01 as 15','test','bue238wx5j-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(65,1.79836804278945755963e+09,'bue238wx5j','test','started on node01 as 15','test','bue238wx5j-1','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(66,1.79836804398934459693e+09,'bue238wx5j','test','exit code 0','test','bue238wx5j-0','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(67,1.7983680450093536377e+09,'bue238wx5j','test','exit code 1; attempt 2: retrying after exit_code','test','bue238wx5j-1','running','waiting',NULL,1);
INSERT INTO "hpc_events" VALUES(68,1.7983680450093536377e+09,'bue238wx5j','test','exit code 0','test','bue238wx5j-2','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(69,1.79836804501781320569e+09,'bue238wx5j','test','submitting to test','test','bue238wx5j-1','waiting','submitting',NULL,2);
INSERT INTO "hpc_events" VALUES(70,1.79836804503404879568e+09,'bue238wx5j','test','offered to the workers','test','bue238wx5j-1','submitting','queued',NULL,2);
INSERT INTO "hpc_events" VALUES(71,1.79836804505652260782e+09,'bue238wx5j','test','submitting to test','test','bue238wx5j-3','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(72,1.79836804509826230996e+09,'bue238wx5j','test','submitted as 16','test','bue238wx5j-3','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(73,1.79836804570034122473e+09,'bue238wx5j','test','started on node01 as 16','test','bue238wx5j-1','queued','running',NULL,2);
INSERT INTO "hpc_events" VALUES(74,1.79836804570034122473e+09,'bue238wx5j','test','started on node01 as 16','test','bue238wx5j-3','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(75,1.79836804837663054466e+09,'bue238wx5j','test','exit code 0','test','bue238wx5j-1','running','succeeded',NULL,2);
INSERT INTO "hpc_events" VALUES(76,1.79836804837663054466e+09,'bue238wx5j','test','exit code 0','test','bue238wx5j-3','running','succeeded',NULL,1);
INSERT INTO "hpc_events" VALUES(77,1.79836804859954571727e+09,'bue238wx5j','test','collected into /recorded/hpc-results/measured/run6-bue238wx5j','test',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_events" VALUES(78,1.79836804882451868061e+09,'yyaqg7quz2','test','submitting to test','test','yyaqg7quz2-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(79,1.79836804882451868061e+09,'yyaqg7quz2','test','submitting to test','test','yyaqg7quz2-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(80,1.7983680488609001636e+09,'yyaqg7quz2','test','offered to the workers','test','yyaqg7quz2-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(81,1.7983680488609001636e+09,'yyaqg7quz2','test','offered to the workers','test','yyaqg7quz2-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(82,1.79836804888428878788e+09,'yyaqg7quz2','test','submitting to test','test','yyaqg7quz2-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(83,1.7983680489441609383e+09,'yyaqg7quz2','test','submitted as 17','test','yyaqg7quz2-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(84,1.79836804975669693946e+09,'yyaqg7quz2','test','started on node01 as 17','test','yyaqg7quz2-0','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(85,1.79836804975669693946e+09,'yyaqg7quz2','test','started on node01 as 17','test','yyaqg7quz2-2','queued','running',NULL,1);
INSERT INTO "hpc_events" VALUES(86,1.79836804989356899265e+09,'5mwmsdnxad','test','submitting to test','test','5mwmsdnxad-0','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(87,1.79836804989356899265e+09,'5mwmsdnxad','test','submitting to test','test','5mwmsdnxad-1','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(88,1.79836804991255331037e+09,'5mwmsdnxad','test','offered to the workers','test','5mwmsdnxad-0','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(89,1.79836804991255331037e+09,'5mwmsdnxad','test','offered to the workers','test','5mwmsdnxad-1','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(90,1.7983680499422080517e+09,'5mwmsdnxad','test','submitting to test','test','5mwmsdnxad-2','waiting','submitting',NULL,1);
INSERT INTO "hpc_events" VALUES(91,1.79836804999712204927e+09,'5mwmsdnxad','test','submitted as 18','test','5mwmsdnxad-2','submitting','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(92,1.79836805002536749835e+09,'5mwmsdnxad','test','hold requested','test','5mwmsdnxad-0','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(93,1.79836805019167613982e+09,'5mwmsdnxad','test','taken back from the workers','test','5mwmsdnxad-0','queued','held',NULL,1);
INSERT INTO "hpc_events" VALUES(94,1.79836805019167613982e+09,'5mwmsdnxad','test','BeginTime','test','5mwmsdnxad-2','queued','queued',NULL,1);
INSERT INTO "hpc_events" VALUES(95,1.79836805036124157907e+09,'9vncn8yuu3','test','it was cancelled','test','9vncn8yuu3-0','waiting','cancelled',NULL,1);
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
	handling JSON NOT NULL, 
	labels JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	collected_at DOUBLE, 
	PRIMARY KEY (id), 
	UNIQUE (task_key)
);
INSERT INTO "hpc_job_sets" VALUES('a8g4u762jk','["/recorded", "dag", "run0", "submit", -1]','measured','/recorded','dag','run0','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run0-a8g4u762jk','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "separate"}','{}',1.79836802673791718489e+09,1.79836803298449277878e+09);
INSERT INTO "hpc_job_sets" VALUES('nikxuvfgre','["/recorded", "dag", "run1", "submit", -1]','running','/recorded','dag','run1','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79836803299750518795e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('ajsfpu7ksf','["/recorded", "dag", "run2", "submit", -1]','queued','/recorded','dag','run2','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "separate"}','{}',1.79836803363763332369e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('qciawwh4nc','["/recorded", "dag", "run3", "submit", -1]','measured','/recorded','dag','run3','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run3-qciawwh4nc','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "array"}','{}',1.79836803396234297747e+09,1.79836803849707198149e+09);
INSERT INTO "hpc_job_sets" VALUES('xbejjyz3gc','["/recorded", "dag", "run4", "submit", -1]','running','/recorded','dag','run4','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79836803850273919099e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('ktvtypfk62','["/recorded", "dag", "run5", "submit", -1]','queued','/recorded','dag','run5','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "array"}','{}',1.79836803988693070413e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('bue238wx5j','["/recorded", "dag", "run6", "submit", -1]','measured','/recorded','dag','run6','submit',-1,0,2,0,NULL,NULL,'tester','/recorded/hpc-results/measured/run6-bue238wx5j','succeeded','{"outputs": [{"path": "n.txt"}], "metrics": {"speed": {"pattern": "speed (\\d+)", "unit": "MB/s"}}, "retry": {"attempts": 2, "on": ["exit_code"]}, "submit_as": "packed"}','{}',1.79836804023142814634e+09,1.7983680485860393047e+09);
INSERT INTO "hpc_job_sets" VALUES('yyaqg7quz2','["/recorded", "dag", "run7", "submit", -1]','running','/recorded','dag','run7','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79836804860861182216e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('5mwmsdnxad','["/recorded", "dag", "run8", "submit", -1]','queued','/recorded','dag','run8','submit',-1,0,2,0,NULL,NULL,'tester',NULL,NULL,'{"submit_as": "packed"}','{}',1.79836804977153921127e+09,NULL);
INSERT INTO "hpc_job_sets" VALUES('9vncn8yuu3','["/recorded", "dag", "run9", "submit", -1]','cancelled','/recorded','dag','run9','submit',-1,0,1,0,NULL,NULL,'tester',NULL,NULL,'{}','{}',1.7983680502843577862e+09,NULL);
CREATE TABLE hpc_jobs (
	id TEXT NOT NULL, 
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	token TEXT, 
	batch_id TEXT, 
	queue TEXT, 
	account TEXT, 
	nodes INTEGER, 
	cpus INTEGER, 
	exit_code INTEGER, 
	submitted_at DOUBLE, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	walltime_s BIGINT, 
	cpu_s BIGINT, 
	memory_bytes BIGINT, 
	virtual_memory_bytes BIGINT, 
	position INTEGER NOT NULL, 
	repeat INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	reschedules INTEGER NOT NULL, 
	submit_tries INTEGER NOT NULL, 
	request_sent INTEGER NOT NULL, 
	missing_polls INTEGER NOT NULL, 
	heartbeat INTEGER NOT NULL, 
	state_clock DOUBLE NOT NULL, 
	life_clock DOUBLE NOT NULL, 
	output_clock DOUBLE NOT NULL, 
	params JSON NOT NULL, 
	paused BOOLEAN NOT NULL, 
	output_bytes BIGINT NOT NULL, 
	carrier TEXT, 
	request TEXT, 
	request_reason TEXT, 
	refusal TEXT, 
	request_sent_at DOUBLE, 
	missing_clock DOUBLE, 
	heartbeat_at DOUBLE, 
	slot INTEGER, 
	walltime_limit_s BIGINT, 
	hosts JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "hpc_jobs" VALUES('a8g4u762jk-0','a8g4u762jk','test','batch','succeeded',NULL,'exit code 0','vhzfk52sv9','1','debug',NULL,1,1,0,1.79836802679614090921e+09,1798368029.0,1798368030.0,1,0,NULL,NULL,0,0,0,5,1,0,0,0,0,0,0,3.86806654930114746093e+00,2.90678882598876953125e+00,2.90678882598876953125e+00,'{"N": 1}',0,0,'vhzfk52sv9',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('a8g4u762jk-1','a8g4u762jk','test','batch','succeeded',NULL,'exit code 0','srzickam3b','3','debug',NULL,1,1,0,1.79836803071816158294e+09,1798368031.0,1798368032.0,1,0,NULL,NULL,1,0,0,10,2,1,0,0,0,0,0,6.00823998451232910156e+00,5.26304316520690917968e+00,5.26304316520690917968e+00,'{"N": 2}',0,0,'srzickam3b',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('nikxuvfgre-0','nikxuvfgre','test','batch','running',NULL,NULL,'tn6xyjhajh','4','debug',NULL,1,1,NULL,1.7983680331052601338e+09,1798368033.0,NULL,16,NULL,NULL,NULL,0,0,0,20,1,0,0,0,0,0,16,6.82881021499633789062e+00,2.33271360397338867187e+01,6.82881021499633789062e+00,'{"N": 1}',0,0,'tn6xyjhajh',NULL,NULL,NULL,NULL,NULL,1.79836805012748908992e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('nikxuvfgre-1','nikxuvfgre','test','batch','running',NULL,NULL,'873saeei75','5','debug',NULL,1,1,NULL,1.79836803310528373718e+09,1798368033.0,NULL,16,NULL,NULL,NULL,1,0,0,20,1,0,0,0,0,0,16,6.82881021499633789062e+00,2.33271360397338867187e+01,6.82881021499633789062e+00,'{"N": 2}',0,0,'873saeei75',NULL,NULL,NULL,NULL,NULL,1.79836805012748908992e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('ajsfpu7ksf-0','ajsfpu7ksf','test','batch','held',NULL,'JobHeldUser','ajkqa54um6','6','debug',NULL,1,1,NULL,1.79836803371291422846e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,6,1,0,0,0,0,0,0,7.15885019302368164062e+00,0.0,0.0,'{"N": 1}',1,0,'ajkqa54um6',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('ajsfpu7ksf-1','ajsfpu7ksf','test','batch','queued',NULL,'BeginTime','4a8xe2qk58','7','debug',NULL,1,1,NULL,1.79836803371292757985e+09,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,3,1,0,0,0,0,0,0,6.82881021499633789062e+00,0.0,0.0,'{"N": 2}',0,0,'4a8xe2qk58',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('qciawwh4nc-0','qciawwh4nc','test','batch','succeeded',NULL,'exit code 0','i4v4sciy77','8_0','debug',NULL,1,1,0,1.79836803405401682853e+09,1798368034.0,1798368035.0,1,0,NULL,NULL,0,0,0,5,1,0,0,0,0,0,0,9.0581912994384765625e+00,7.98259830474853515625e+00,7.98259830474853515625e+00,'{"N": 1}',0,0,'zerj2a9dja',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('qciawwh4nc-1','qciawwh4nc','test','batch','succeeded',NULL,'exit code 0','xvtsrnrear','10','debug',NULL,1,1,0,1.79836803594147872928e+09,1798368036.0,1798368037.0,1,0,NULL,NULL,1,0,0,11,2,1,0,0,0,0,1,1.15602560043334960941e+01,1.09400017261505126957e+01,1.09400017261505126957e+01,'{"N": 2}',0,10,'xvtsrnrear',NULL,NULL,NULL,NULL,NULL,1.79836803774467658993e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('xbejjyz3gc-0','xbejjyz3gc','test','batch','running',NULL,NULL,'7zfgyvm89m','11_0','debug',NULL,1,1,NULL,1.79836803866518926621e+09,1798368039.0,NULL,10,NULL,NULL,NULL,0,0,0,14,1,0,0,0,0,0,10,1.30715003013610839841e+01,2.33271360397338867187e+01,1.30715003013610839841e+01,'{"N": 1}',0,0,'3h3ixj3mqg',NULL,NULL,NULL,NULL,NULL,1.79836805012748908992e+09,0,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('xbejjyz3gc-1','xbejjyz3gc','test','batch','running',NULL,NULL,'fmnhechqx5','11_1','debug',NULL,1,1,NULL,1.79836803866520667082e+09,1798368039.0,NULL,10,NULL,NULL,NULL,1,0,0,14,1,0,0,0,0,0,10,1.30715003013610839841e+01,2.33271360397338867187e+01,1.30715003013610839841e+01,'{"N": 2}',0,0,'3h3ixj3mqg',NULL,NULL,NULL,NULL,NULL,1.79836805012748908992e+09,1,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('ktvtypfk62-0','ktvtypfk62','test','batch','held',NULL,'JobHeldUser','z42srbr3qh','13_0','debug',NULL,1,1,NULL,1.79836803998156595225e+09,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,6,1,0,0,0,0,0,0,1.34103500843048095703e+01,0.0,0.0,'{"N": 1}',1,0,'sakdxb44us',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('ktvtypfk62-1','ktvtypfk62','test','batch','queued',NULL,'BeginTime','7esbsyb7cy','13_1','debug',NULL,1,1,NULL,1.79836803998158335686e+09,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,4,1,0,0,0,0,0,0,1.30715003013610839841e+01,0.0,0.0,'{"N": 2}',0,0,'sakdxb44us',NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('bue238wx5j-0','bue238wx5j','test','packed','succeeded',NULL,'exit code 0','d7cytz4tp5','15','debug',NULL,1,1,0,1.79836804032148694998e+09,1798368041.0,1798368042.0,1,0,NULL,NULL,0,0,0,5,1,0,0,0,0,0,0,1.71928396224975585937e+01,1.49690015316009521488e+01,1.49690015316009521488e+01,'{"N": 1}',0,0,'e68gxtc4mp',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["node01"]');
INSERT INTO "hpc_jobs" VALUES('bue238wx5j-1','bue238wx5j','test','packed','succeeded',NULL,'exit code 0','q77w4i3ys4','16','debug',NULL,1,1,0,1.79836804501381111146e+09,1798368045.0,1798368046.0,1,0,NULL,NULL,1,0,0,10,2,1,0,0,0,0,0,2.14917159080505371093e+01,1.89037022590637207031e+01,1.89037022590637207031e+01,'{"N": 2}',0,0,'azczw6avsw',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["node01"]');
INSERT INTO "hpc_jobs" VALUES('bue238wx5j-2','bue238wx5j','test','worker','succeeded',NULL,'exit code 0','e68gxtc4mp','15','debug',NULL,1,1,0,1.79836804070247888564e+09,1798368041.0,1798368044.0,3,0,NULL,NULL,2,0,1,7,1,0,0,0,0,0,3,1.81881647109985351562e+01,1.81881647109985351562e+01,1.49690015316009521488e+01,'{}',0,0,'e68gxtc4mp',NULL,NULL,NULL,NULL,NULL,1.79836804498850297926e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('bue238wx5j-3','bue238wx5j','test','worker','succeeded',NULL,'exit code 0','azczw6avsw','16','debug',NULL,1,1,0,1.79836804505538058285e+09,1798368045.0,1798368047.0,2,0,NULL,NULL,3,0,1,5,1,0,0,0,0,0,1,2.14917159080505371093e+01,2.04437317848205566414e+01,1.89037022590637207031e+01,'{}',0,0,'azczw6avsw',NULL,NULL,NULL,NULL,NULL,1.79836804723777747149e+09,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('yyaqg7quz2-0','yyaqg7quz2','test','packed','running',NULL,NULL,'vpsxv9z4xc','17','debug',NULL,1,1,NULL,1.79836804882316303247e+09,1798368049.0,NULL,NULL,NULL,NULL,NULL,0,0,0,4,1,0,0,0,0,0,0,2.29558851718902587899e+01,2.29558851718902587899e+01,2.29558851718902587899e+01,'{"N": 1}',0,0,'5cmjaymzi9',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["node01"]');
INSERT INTO "hpc_jobs" VALUES('yyaqg7quz2-1','yyaqg7quz2','test','packed','queued',NULL,NULL,'76fdnbrqyg',NULL,NULL,NULL,1,1,NULL,1.79836804882317948342e+09,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,2,1,0,0,0,0,0,0,2.20239298343658447261e+01,0.0,0.0,'{"N": 2}',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('yyaqg7quz2-2','yyaqg7quz2','test','worker','running',NULL,NULL,'5cmjaymzi9','17','debug',NULL,1,1,NULL,1.79836804887821650501e+09,1798368049.0,NULL,NULL,NULL,NULL,NULL,2,0,1,4,1,0,0,0,0,0,0,2.29558851718902587899e+01,2.29558851718902587899e+01,2.29558851718902587899e+01,'{}',0,0,'5cmjaymzi9',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'["localhost"]');
INSERT INTO "hpc_jobs" VALUES('5mwmsdnxad-0','5mwmsdnxad','test','packed','held',NULL,'taken back from the workers',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,4,1,0,0,0,0,0,0,2.33271360397338867187e+01,0.0,0.0,'{"N": 1}',1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('5mwmsdnxad-1','5mwmsdnxad','test','packed','queued',NULL,NULL,'y6ussuzaba',NULL,NULL,NULL,1,1,NULL,1.7983680498923714161e+09,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,2,1,0,0,0,0,0,0,2.29558851718902587899e+01,0.0,0.0,'{"N": 2}',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('5mwmsdnxad-2','5mwmsdnxad','test','worker','queued',NULL,'BeginTime','5ect9guesn','18','debug',NULL,1,1,NULL,1.79836804993701314921e+09,NULL,NULL,NULL,NULL,NULL,NULL,2,0,1,3,1,0,0,0,0,0,0,2.29558851718902587899e+01,0.0,0.0,'{}',0,0,'5ect9guesn',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "hpc_jobs" VALUES('9vncn8yuu3-0','9vncn8yuu3','test','batch','cancelled','user','it was cancelled',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1.7983680503596904278e+09,NULL,NULL,NULL,NULL,0,0,0,1,1,0,0,0,0,0,0,2.33271360397338867187e+01,0.0,0.0,'{}',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE hpc_placements (
	set_id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	variants JSON NOT NULL, 
	lanes INTEGER NOT NULL, 
	directory TEXT, 
	staged BOOLEAN NOT NULL, 
	blocked_until DOUBLE, 
	removed_at DOUBLE, 
	PRIMARY KEY (set_id, cluster)
);
INSERT INTO "hpc_placements" VALUES('a8g4u762jk','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/measured-a8g4u762jk',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('nikxuvfgre','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/running-nikxuvfgre',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('ajsfpu7ksf','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/queued-ajsfpu7ksf',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('qciawwh4nc','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/measured-qciawwh4nc',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('xbejjyz3gc','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/running-xbejjyz3gc',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('ktvtypfk62','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/queued-ktvtypfk62',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('bue238wx5j','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/measured-bue238wx5j',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('yyaqg7quz2','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}, {"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/running-yyaqg7quz2',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('5mwmsdnxad','test','[{"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}, {"directives": ["#SBATCH --begin=now+1hour"], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/queued-5mwmsdnxad',1,NULL,NULL);
INSERT INTO "hpc_placements" VALUES('9vncn8yuu3','test','[{"directives": [], "queue": null, "account": null, "nodes": 1, "cpus": 1, "walltime_s": null, "memory_bytes": null}]',1,'/recorded/scratch/cancelled-9vncn8yuu3',1,NULL,NULL);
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
	unit TEXT, 
	PRIMARY KEY (set_id, cluster, point, metric)
);
INSERT INTO "hpc_samples" VALUES('a8g4u762jk','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79836802673791718489e+09,0,100.0,NULL,NULL,NULL,'MB/s');
INSERT INTO "hpc_samples" VALUES('a8g4u762jk','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79836802673791718489e+09,0,200.0,NULL,NULL,NULL,'MB/s');
INSERT INTO "hpc_samples" VALUES('qciawwh4nc','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79836803396234297747e+09,0,100.0,NULL,NULL,NULL,'MB/s');
INSERT INTO "hpc_samples" VALUES('qciawwh4nc','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79836803396234297747e+09,0,200.0,NULL,NULL,NULL,'MB/s');
INSERT INTO "hpc_samples" VALUES('bue238wx5j','test','d657780253c3515557f43a57','speed','measured','no_baseline','{"N": 1}',1.79836804023142814634e+09,0,100.0,NULL,NULL,NULL,'MB/s');
INSERT INTO "hpc_samples" VALUES('bue238wx5j','test','1c998f0424bfbd78bbfc6c59','speed','measured','no_baseline','{"N": 2}',1.79836804023142814634e+09,0,200.0,NULL,NULL,NULL,'MB/s');
CREATE TABLE hpc_schema_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hpc_schema_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hpc_schema_version" VALUES('0001');
CREATE INDEX hpc_attempts_by_set ON hpc_attempts (set_id);
CREATE INDEX hpc_events_by_set ON hpc_events (set_id, job_id);
CREATE INDEX hpc_job_sets_by_run ON hpc_job_sets (dag_id, run_id);
CREATE INDEX hpc_job_sets_by_source ON hpc_job_sets (dag_id, experiment, user_name, installation);
CREATE INDEX hpc_job_sets_by_time ON hpc_job_sets (created_at, id, installation, dag_id, experiment, user_name);
CREATE INDEX hpc_jobs_by_set ON hpc_jobs (set_id, state, kind, position);
CREATE INDEX hpc_jobs_by_state ON hpc_jobs (state, cluster);
CREATE INDEX hpc_placements_present ON hpc_placements (cluster, removed_at);
CREATE INDEX hpc_samples_by_series ON hpc_samples (experiment, cluster, point, metric, at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('hpc_events',95);
COMMIT;
