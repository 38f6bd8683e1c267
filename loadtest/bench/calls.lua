-- For wrk, on one thread: sends a file's requests in turn and checks every reply.
-- Arguments: FILE SECONDS REUSE. Each line is rider, params and expected text, with tabs between.
-- A personal token may stand for the rider.
--
-- wrk would abandon the calls in flight when time is up, and their cost would be counted without
-- them. So this stops sending, waits for the last reply, prints its figures as JSON and exits.

local ffi = require("ffi")
ffi.cdef("typedef struct { long s, ns; } timespec; int clock_gettime(int, timespec *);")
local clock, MONOTONIC = ffi.new("timespec"), 1

local function now()
  ffi.C.clock_gettime(MONOTONIC, clock)
  return tonumber(clock.s) + tonumber(clock.ns) / 1e9
end

local lines, sent_at, latencies = {}, {}, {}
local started, seconds, reuse
-- wrk asks for one request to inspect, which it does not send.
local sent, let_go, bytes = -1, 0, 0

local function line_of(id)
  return lines[(id - 1) % #lines + 1]
end

function init(args)
  for line in io.lines(args[1]) do
    local rider, params, expected = line:match("(.-)\t(.-)\t(.*)")
    lines[#lines + 1] = { rider = rider, params = params, expected = expected }
  end
  seconds, reuse, started = tonumber(args[2]), args[3] == "true", now()
end

function request()
  sent = sent + 1
  local line = line_of(sent)
  if line.rider:find("^tbk_") then
    wrk.headers["authorization"] = "Bearer " .. line.rider
  else
    wrk.headers["x-user-id"] = line.rider
  end
  sent_at[sent] = now()
  local body = '{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}'
  return wrk.format("POST", nil, nil, body:format(sent, line.params))
end

function response(status, _, body)
  local id = tonumber((body:sub(1, 40) .. body:sub(-40)):match('"id":(%d+)'))
  local is_right = id and body:find(line_of(id).expected, 1, true)
  -- Nothing is expected of the floor, whose replies are blank.
  if status ~= 200 or not (is_right or lines[1].expected == "") then
    local asked = id and line_of(id).params or "a request"
    io.stderr:write(("wrong reply to %s: %d %s\n"):format(asked, status, body:sub(1, 600)))
    os.exit(1)
  end
  bytes = bytes + #body
  latencies[#latencies + 1] = now() - sent_at[id or #latencies + 1]
end

function delay()
  if now() - started < seconds and (reuse or let_go < #lines) then
    let_go = let_go + 1
    return 0
  end
  if #latencies == let_go then
    local elapsed = now() - started
    table.sort(latencies)
    local p50, p99 = latencies[math.ceil(let_go * 0.5)], latencies[math.ceil(let_go * 0.99)]
    local figures = '{"calls":%d,"seconds":%f,"reply_bytes":%d,"p50":%f,"p99":%f}'
    print(figures:format(let_go, elapsed, bytes / let_go, p50, p99))
    os.exit(0)
  end
  return 3600 * 1000
end
