-- Takes from or sets some buckets, each a JSON array with a count per leg.
-- KEYS: this call's receipt, then the buckets.
-- ARGV: the verb, the lifetimes of a receipt and of a bucket in milliseconds, then the counts for each bucket.
-- Clients repeat a call whose answer was lost, so a call that changes anything leaves a receipt.
local verb, receipt = ARGV[1], KEYS[1]
if redis.call('EXISTS', receipt) == 1 then
  return 1
end

-- A script never rolls back, so nothing is written until every bucket has passed.
local changed = {}
for i = 2, #KEYS do
  if verb == 'set' then
    changed[i] = {ARGV[i + 2], 'PX', ARGV[3]}
  else
    local stored = redis.call('GET', KEYS[i])
    if not stored then
      return 0
    end
    local left = cjson.decode(stored)
    for leg, count in ipairs(cjson.decode(ARGV[i + 2])) do
      left[leg] = left[leg] - count
      if left[leg] < 0 then
        return 0
      end
    end
    changed[i] = {cjson.encode(left), 'KEEPTTL'}
  end
end

redis.call('SET', receipt, '', 'PX', ARGV[2])
for i, value in pairs(changed) do
  redis.call('SET', KEYS[i], unpack(value))
end
return 1
