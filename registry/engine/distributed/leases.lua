-- Take or free one of an address's lanes. Times are microseconds on Redis's clock, so no machine's own matters.
-- A ticket is "MEMBER NUMBER". The lanes hash maps a ticket to 0 while its request runs, and then to when its rest ends.
local lanes, queue, hold, neighbourhood, total = unpack(KEYS)
local action, ticket, presence = ARGV[1], ARGV[2], ARGV[3]
local clock = redis.call('TIME')
local now = clock[1] * 1e6 + clock[2]
local DAY = 86400000

local function keep(key, moment)
  redis.call('SET', key, string.format('%d', moment), 'PX', math.ceil((moment - now) / 1000) + 1000)
end

local function moment_of(key)
  return tonumber(redis.call('GET', key)) or 0
end

local function is_alive(someone)
  return redis.call('EXISTS', presence .. string.match(someone, '^%S+')) == 1
end

if action == 'free' then
  local rest, held = tonumber(ARGV[4]), tonumber(ARGV[5])
  if held > 0 and now + held > moment_of(hold) then keep(hold, now + held) end
  redis.call('LREM', queue, 1, ticket)
  if redis.call('HEXISTS', lanes, ticket) == 1 then
    redis.call('HSET', lanes, ticket, string.format('%d', now + rest))
    if redis.call('HLEN', lanes) == 1 then redis.call('PEXPIRE', lanes, math.ceil(rest / 1000) + 1000) end
  end
  return 0
end

local width, delay, neighbour_gap, total_gap = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
if not is_alive(ticket) then return {'dismissed', 0} end
if moment_of(hold) > now then return {'held', moment_of(hold) - now} end

if redis.call('HEXISTS', lanes, ticket) == 0 then
  local busy, soonest, holders = 0, nil, redis.call('HGETALL', lanes)
  for i = 1, #holders, 2 do
    local free_at = tonumber(holders[i + 1])
    if free_at == 0 and not is_alive(holders[i]) then
      free_at = now + delay
      redis.call('HSET', lanes, holders[i], string.format('%d', free_at))
    end
    if free_at ~= 0 and free_at <= now then
      redis.call('HDEL', lanes, holders[i])
    else
      busy = busy + 1
      if free_at ~= 0 then soonest = math.min(soonest or math.huge, free_at - now) end
    end
  end
  -- First come, first served: or else the machine that works on an address would shut out a redirect from another.
  local ahead, queued = 0, false
  for _, waiter in ipairs(redis.call('LRANGE', queue, 0, -1)) do
    if waiter == ticket then queued = true break end
    if is_alive(waiter) then ahead = ahead + 1 else redis.call('LREM', queue, 1, waiter) end
  end
  if busy + ahead >= width then
    if not queued then
      redis.call('RPUSH', queue, ticket)
      redis.call('PEXPIRE', queue, DAY)
    end
    return {'busy', soonest or -1}
  end
  if queued then redis.call('LREM', queue, 1, ticket) end
  redis.call('HSET', lanes, ticket, 0)
  redis.call('PEXPIRE', lanes, DAY)
end

-- A start is booked only if the neighbourhood allows it, so that one crowded network cannot hold up the rest.
local start = total_gap > 0 and math.max(now, moment_of(total)) or now
if neighbour_gap > 0 then
  if moment_of(neighbourhood) > start then return {'crowded', moment_of(neighbourhood) - start} end
  keep(neighbourhood, start + neighbour_gap)
end
if total_gap > 0 then keep(total, start + total_gap) end
return {'granted', start - now}
