"""Short outputs in each benchmark's format. The figures are made up."""

STREAM = """\
Function    Best Rate MB/s  Avg time     Min time     Max time
Copy:           100.5     0.2     0.1     0.3
Triad:          130.0     0.2     0.1     0.3
Solution Validates: avg error less than 1.000000e-13 on all three arrays
"""
STREAM_FORTRAN = """\
Function     Rate (MB/s)  Avg time   Min time  Max time
Triad:      2418.5756      0.0803      0.0794      0.0822
 Solution Validates!
"""
HPL = """\
T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4        2000   192     2     2               2.50             2.1000e+02
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   1.1e-03 ...... PASSED
WC00C2R2        1000   192     2     2               1.00             9.0000e+01
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=        0.0033 ...... PASSED
              0 tests completed and failed residual checks,
"""
HPL_1 = """\
W00L2L2         1000    64     1     1               0.50          1.300e+00
||Ax-b||_oo / ( eps * ||A||_1  * N        ) =        0.03 ...... PASSED
||Ax-b||_oo / ( eps * ||A||_1  * ||x||_1  ) =        0.02 ...... PASSED
"""
LINPACK = """\
Leading dimension of array : 1000  2000
Size   LDA    Align. Time(s)    GFlops   Residual     Residual(norm) Check
1000   1000   4      0.010      66.5000  1.1e-12 3.4e-02   pass
2000   2000   4      0.040      133.2500 3.3e-12 2.7e-02   pass
Size   LDA    Align.  Average  Maximal
2000   2000   4       133.2500 133.2500
Residual checks PASSED
"""
HPCG = """\
Reproducibility Information::Result=PASSED
GB/s Summary::Raw Total B/W=40.5
Final Summary::HPCG result is VALID with a GFLOP/s rating of=5.25
Final Summary::HPCG 2.4 rating for historical reasons is=5.5
"""
HPCG_YAML = "__________ Final Summary __________:\n  HPCG result is VALID with a GFLOP/s rating of: 7.5\n"
OSU_LATENCY = """\
# OSU MPI Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)        Validation
1                       2.25              Pass
8                       2.00              Pass
"""
OSU_RATE = """\
# OSU MPI Multiple Bandwidth / Message Rate Test v5.7
# [ pairs: 1 ] [ window size: 64 ]
# Size                  MB/s        Messages/s
1                       5.00        5000000.00
1024                  900.00         878906.25
2048                  800.00         390625.00
"""
OSU_ALLREDUCE = """\
# OSU MPI-CUDA Allreduce Latency Test v5.6.3
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
4                       6.50              6.00              7.00        1000
"""
OSU_NON_BLOCKING = """\
# OSU MPI Non-blocking Reduce Latency Test v5.6.3
# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait

# Size           Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
4                       4.00              2.50              2.00             25.00
"""
OSU_BARRIER = "# OSU MPI Barrier Latency Test v5.6.3\n# Avg Latency(us)\n             1.75\n"
IMB = """\
# Benchmarking PingPong
# #processes = 2
       #bytes #repetitions      t[usec]   Mbytes/sec      defects
            0         1000         1.25         0.00         0.00
         4096         1000         4.00      1024.00         0.00
# Benchmarking Allreduce
# #processes = 2
# ( 2 additional processes waiting in MPI_Barrier)
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            8         1000         1.00         3.00         2.00
# Benchmarking Allreduce
# #processes = 4
       #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
            8         1000         4.00         6.00         5.00
# Benchmarking Barrier
# #processes = 4
 #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]
         1000         7.00         9.00         8.00
# All processes entering MPI_Finalize
"""
IMB_GROUPS = """\
# Benchmarking Multi-PingPong
# ( 2 groups of 2 processes each running simultaneous )
        Group       #bytes #repetitions      t[usec]   Mbytes/sec
            0            0            2         0.20         0.00
            1            0            2         0.30         0.00
            0            8            2         0.40        20.00
# All processes entering MPI_Finalize
"""
IOR = """\
Began               : Mon Jan  5 10:00:00 2026
access    bw(MiB/s)  IOPS       Latency(s)  block(KiB) xfer(KiB)  open(s)
write     300.00     99999      0.03        1024.00    4.00       0.001
Summary of all tests:
Operation   Max(MiB)   Min(MiB)  Mean(MiB)     StdDev
write         300.00     200.00     250.00      50.00
read          500.00     400.00     450.00      50.00
Finished            : Mon Jan  5 10:00:09 2026
"""
IOR_2 = "Max Write: 95.50 MiB/sec (100.14 MB/sec)\n\nRun finished: Mon Jan  5 10:00:09 2026\n"
