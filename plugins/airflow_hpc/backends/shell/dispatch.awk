# One look at the board: which lanes a worker starts, which give way, and whether it leaves. worker.sh runs it.
#
# The input is the worker's nodes and live lanes, and the `state` lines of the last look. The output is:
#
#     state ...      to be given back next time
#     start LANE     its settings are in lanes/LANE
#     yield LANE...  these leave after the job that they are running
#     leave WHY
#     fail WHY
#     end

BEGIN {
    # A run's turn is decided by the core-seconds that it has had, and this many more for each core that it holds.
    QUANTUM = 5
    heard_at = busy_at = began_at = last = now
    serial = "none"
}

$1 == "node" {
    host[++nodes] = $2
    address[nodes] = $3
    twin[nodes] = twins[$2]++
}
$1 == "live" { is_live[$2] = 1 }
$1 == "state" && $2 == "clock" { last = $3; began_at = $4; busy_at = $5; heard_at = $6; serial = $7; lanes_made = $8 }
$1 == "state" && $2 == "terms" { idle_timeout = $3; abandoned_after = $4; is_kept = $5; is_drained = $6 }
$1 == "state" && $2 == "used" { used[$3] = $4 }
$1 == "state" && $2 == "passed" { passed[$3] = $4 }
$1 == "state" && $2 == "longest" && $4 > longest[$3] + 0 { longest[$3] = $4 }
$1 == "state" && $2 == "lane" && ($3 in is_live) { add_lane($3, $4, $5, $6, $7, $8, $9) }

END {
    for (set in held) used[set] += held[set] * (now - last)
    read_board()
    if (!is_drained) dispatch()
    if (is_drained) for (i = 1; i <= lanes; i++) yielding = yielding " " lane_id[i]
    if (lanes) busy_at = now
    else if (serial == "none") { if (now - began_at > 60) print "fail it cannot read its board" }
    else if ((why = reason_to_leave()) != "") print "leave", why
    print_state()
    print "yield" yielding
    print "end"
}

# `slots` are such as 2:c0, the first core of the second node, and 2:g1, its second GPU.
function add_lane(id, queue, set, priority, cores, megabytes, slots,    log_file, first) {
    lanes++
    lane_id[lanes] = id; lane_queue[lanes] = queue; lane_set[lanes] = set; lane_priority[lanes] = priority + 0
    lane_cores[lanes] = cores + 0; lane_memory[lanes] = megabytes + 0; lane_slots[lanes] = slots
    occupy(lanes, 1)
    held[set] += cores
    lanes_on[queue]++
    log_file = ENVIRON["hpc_lanes"] "/" id ".log"
    if ((getline first <log_file) <= 0) starting[queue]++
    close(log_file)
}

function occupy(lane, sign,    count, slots, i, node, before) {
    count = split(lane_slots[lane], slots, ",")
    for (i = 1; i <= count; i++) {
        node = substr(slots[i], 1, index(slots[i], ":") - 1) + 0
        is_taken[slots[i]] = sign > 0
        if (slots[i] ~ /c/) cpus_taken[node] += sign; else gpus_taken[node] += sign
        if (node != before) memory_taken[node] += sign * lane_memory[lane]
        before = node
    }
}

function read_board(    board, most_used, set, i, status) {
    for (set in held) if (held[set] && used[set] > most_used) most_used = used[set]
    board = ENVIRON["hpc_board"]
    while ((status = getline <board) > 0) {
        if ($1 == "board") {
            if ($2 != serial) { serial = $2; heard_at = now; split("", passed) }
            idle_timeout = $3; abandoned_after = $4; is_kept = is_drained = 0
        }
        if ($1 == "keep" && ($2 == allocation || $2 == "*")) is_kept = 1
        if ($1 == "drain" && $2 == allocation) is_drained = 1
        if ($1 == "warn") least_time[$2] = least_for_segment($3 + 0)
        if ($1 != "queue") continue
        queues++
        name[queues] = $2; owner[queues] = $3; rank[queues] = $4 + 0; job_nodes[queues] = $5 + 0
        job_cpus[queues] = $6 ? $6 + 0 : cpus; job_ranks[queues] = $7 + 0; job_gpus[queues] = $8 + 0
        job_memory[queues] = memory ? $9 + 0 : 0; job_time[queues] = $10 + 0
        folder[queues] = substr($0, index($0, "/"))
        # A run that arrives has no credit for the time before it came.
        if (!($3 in used)) used[$3] = most_used + 0
        is_on_board[$3] = is_on_board[$2] = 1
    }
}

# A segment that is warned as soon as it begins is wasted.
function least_for_segment(warn_before,    wanted, most) {
    wanted = 2 * (warn_before ? warn_before : 300)
    most = int((limit + warn_before) / 2)
    return wanted < most ? wanted : most
}

# For a job without a walltime.
function expected_time(queue) {
    return longest[queue] + 0 > least_time[queue] + 0 ? longest[queue] + 0 : least_time[queue] + 0
}

# Whether the queue has more unclaimed jobs than lanes that are on their way to them.
function is_waiting(q,    file, entry, claim, word, n) {
    if (!(q in unclaimed)) {
        file = folder[q] "/" name[q]
        while (unclaimed[q] <= nodes * cpus + starting[name[q]] && (getline entry <file) > 0) {
            if (++n <= passed[name[q]]) continue
            split(entry, word, " ")
            claim = folder[q] "/attempts/" word[1] "/claim"
            if ((getline entry <claim) < 0) unclaimed[q]++
            else if (!unclaimed[q]) passed[name[q]] = n
            close(claim)
        }
        close(file)
    }
    return unclaimed[q] > starting[name[q]]
}

function could_ever_fit(q) {
    return job_nodes[q] <= nodes && job_cpus[q] <= cpus && job_gpus[q] <= gpus && job_memory[q] <= memory
}

# A worker that has just begun takes a job that asks for all of its time.
function has_time_for(q) {
    if (left < 0 || (now - began_at <= 2 && job_time[q] <= limit)) return 1
    return (job_time[q] ? job_time[q] : expected_time(name[q])) + 2 < left
}

function score(set) { return used[set] + QUANTUM * held[set] }

function next_in_turn(    q, best) {
    for (q = 1; q <= queues; q++) {
        if ((q in is_passed_over) || !could_ever_fit(q)) continue
        if (best && (rank[q] < rank[best] || (rank[q] == rank[best] && score(owner[q]) >= score(owner[best])))) continue
        if (!is_waiting(q)) continue
        if (has_time_for(q)) best = q; else is_too_late = 1
    }
    return best
}

# Nothing starts past a job that has no room and no lane, so the room that becomes free is kept for it.
function dispatch(    q) {
    while ((q = next_in_turn())) {
        if (choose_nodes(q)) start(q)
        else if (make_way_for(q) || !lanes_on[name[q]]) return
        else { is_passed_over[q] = 1; yielding = "" }
    }
}

# The fullest nodes that have room, so that whole ones stay free.
function choose_nodes(q,    n, node, best) {
    split("", is_chosen)
    for (n = 1; n <= job_nodes[q]; n++) {
        best = 0
        for (node = 1; node <= nodes; node++) {
            if ((node in is_chosen) || cpus_taken[node] + job_cpus[q] > cpus) continue
            if (n == 1 && address[node] == "unreachable") continue
            if (gpus_taken[node] + job_gpus[q] > gpus || memory_taken[node] + job_memory[q] > memory) continue
            if (!best || cpus_taken[node] > cpus_taken[best]) best = node
        }
        if (!best) return 0
        is_chosen[best] = 1
    }
    return 1
}

# Names the lanes of less important runs, and of those that are past their share. Returns whether that is enough.
function make_way_for(q,    i, set, given_up, gives_way, is_enough) {
    for (i = lanes; i >= 1; i--) {
        set = lane_set[i]
        if (set == owner[q] || lane_priority[i] > rank[q]) continue
        if (lane_priority[i] == rank[q] && score(set) - QUANTUM * (given_up[set] + lane_cores[i]) <= score(owner[q]))
            continue
        given_up[set] += lane_cores[i]
        gives_way[i] = 1
        yielding = yielding " " lane_id[i]
        occupy(i, -1)
    }
    is_enough = choose_nodes(q)
    for (i in gives_way) occupy(i, 1)
    return is_enough
}

# Adds to `slots`, and returns their numbers on the host, which the scheduler may have given as several nodes.
function take(node, kind, wanted, has,    i, ids) {
    for (i = 0; wanted > 0; i++) {
        if (is_taken[node ":" kind i]) continue
        slots = slots "," node ":" kind i
        ids = ids " " (twin[node] * has + i)
        wanted--
    }
    return substr(ids, 2)
}

function start(q,    node, first, hosts, others, cores, devices, ids, file, position) {
    file = ENVIRON["hpc_lanes"] "/" (++lanes_made)
    slots = ""
    for (node = 1; node <= nodes; node++) {
        if (!(node in is_chosen)) { others = others "," host[node]; continue }
        if (address[node] != "unreachable") hosts = hosts " " host[node]
        put(file, "core_ids_" (position + 0), ids = take(node, "c", job_cpus[q], cpus))
        if (!first) { first = node; cores = ids }
        put(file, "gpu_ids_" (position++), ids = take(node, "g", job_gpus[q], gpus))
        if (node == first) devices = ids
    }
    put(file, "set", folder[q]); put(file, "queue", name[q]); put(file, "allocation", allocation)
    put(file, "host_words", hosts = substr(hosts, 2))
    gsub(/ /, ",", hosts)
    put(file, "hosts", hosts); put(file, "other_hosts", substr(others, 2)); put(file, "address", address[first])
    put(file, "nodes", job_nodes[q]); put(file, "cpus", job_cpus[q]); put(file, "ranks", job_ranks[q])
    put(file, "gpus", job_gpus[q]); put(file, "memory", job_memory[q])
    put(file, "core_ids", cores); put(file, "gpu_ids", devices)
    put(file, "host_cpus", cpus * twins[host[first]]); put(file, "worker_gpus", gpus)
    put(file, "left", left); put(file, "job_time", job_time[q]); put(file, "longest", expected_time(name[q]))
    close(file)
    add_lane(lanes_made, name[q], owner[q], rank[q], job_nodes[q] * job_cpus[q], job_memory[q], substr(slots, 2))
    print "start", lanes_made
}

function put(file, key, value) {
    gsub(/'/, "'\"'\"'", value)
    print "hpc_" key "='" value "'" >file
}

function reason_to_leave() {
    if (is_drained) return "it is no longer wanted"
    if (is_too_late) return "it has too little time left for the jobs that wait"
    if (left >= 0 && left < 30 && left < limit / 10) return "its walltime is nearly over"
    if (now - heard_at > abandoned_after) return "Airflow has not been heard from"
    if (!is_kept && now - busy_at > idle_timeout) return "it is idle"
    return ""
}

function print_state(    i, key) {
    print "state clock", now, began_at, busy_at, heard_at, serial, lanes_made + 0
    print "state terms", idle_timeout + 0, abandoned_after + 0, is_kept + 0, is_drained + 0
    for (i = 1; i <= lanes; i++) {
        print "state lane", lane_id[i], lane_queue[i], lane_set[i], lane_priority[i], lane_cores[i], lane_memory[i], \
            lane_slots[i]
    }
    for (key in used) if ((key in is_on_board) || held[key]) printf "state used %s %.0f\n", key, used[key]
    for (key in passed) if (passed[key]) print "state passed", key, passed[key]
    # A queue leaves the board between two segments of its job.
    for (key in longest) {
        if (longest[key] && ((key in is_on_board) || (left >= 0 && longest[key] + 2 >= left)))
            print "state longest", key, longest[key]
    }
}
