package journal

import (
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Every script may be run twice, because the client retries after a timeout.
//
// The head is a hash: format, which every write raises to its own; server (the replication id that the stream was
// agreed on); epoch and sequence of the last entry; snapshot (its position), snapshot_bytes and log_bytes since; and
// snapshot_lease, a time until which one gateway is making the next.
var prelude = fmt.Sprintf(`
local head, log, snapshot, election, upload, writer = unpack(KEYS)
local format = %d
local function field(name) return redis.call('HGET', head, name) end
local function server() return string.match(redis.call('INFO', 'replication'), 'master_replid:(%%x+)') end
local function whole() return redis.call('EXISTS', head, log, snapshot) == 3 end
local function settled() return whole() and field('server') == server() end
local function newer() return tonumber(field('format') or format) > format end
local function id(epoch, sequence) return string.format('%%d-%%d', epoch, sequence) end
local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
local function install(position, bytes)
  redis.call('RENAME', upload, snapshot)
  redis.call('PERSIST', snapshot)
  redis.call('HSET', head, 'format', format, 'snapshot', position, 'snapshot_bytes', bytes)
  redis.call('HSET', head, 'log_bytes', 0, 'snapshot_lease', 0)
end
local unsettled = redis.error_reply('UNSETTLED stream')
`, formatVersion)

// infoScript is a script so that, in a Redis Cluster, it describes the server that has the keys.
var infoScript = redis.NewScript(`return redis.call('INFO')`)

// appendScript takes the writer's epoch, its count of appends and an entry, and returns the entry's sequence number.
var appendScript = redis.NewScript(prelude + `
if newer() or not settled() or field('epoch') ~= ARGV[1] then return unsettled end
local last = redis.call('HMGET', writer, 'count', 'sequence')
if last[1] == ARGV[2] then return tonumber(last[2]) end
if last[1] and tonumber(last[1]) > tonumber(ARGV[2]) then
  return redis.error_reply('ERR the writer has given this entry up')
end
local sequence = field('sequence') + 1
redis.call('XADD', log, id(ARGV[1], sequence), 'after', ARGV[1], 'entry', ARGV[3])
redis.call('HSET', head, 'format', format, 'sequence', sequence)
redis.call('HINCRBY', head, 'log_bytes', #ARGV[3] + 32)
redis.call('HSET', writer, 'count', ARGV[2], 'sequence', sequence)
redis.call('EXPIRE', writer, 3600)
return sequence
`)

// headScript takes the least size of log that is worth a snapshot. It returns the format, the last entry's position,
// and 1 if the caller is to make a snapshot.
var headScript = redis.NewScript(prelude + `
if newer() then return {tonumber(field('format')), 0, 0, 0} end
if not settled() then return unsettled end
local due = 0
local grown = tonumber(field('log_bytes')) > math.max(ARGV[1], field('snapshot_bytes') / 2)
if grown and tonumber(field('snapshot_lease')) < now() then
  due = 1
  redis.call('HSET', head, 'snapshot_lease', now() + 20000)
end
return {format, tonumber(field('epoch')), tonumber(field('sequence')), due}
`)

// uploadScript takes a piece's index and the piece.
var uploadScript = redis.NewScript(prelude + `
if ARGV[1] == '0' then redis.call('DEL', upload) end
if redis.call('LLEN', upload) == tonumber(ARGV[1]) then redis.call('RPUSH', upload, ARGV[2]) end
return redis.call('EXPIRE', upload, 60)
`)

// snapshotScript takes the upload's epoch, sequence, pieces and bytes. It keeps the entries since the snapshot before,
// so that a gateway which lags a little need not reload.
var snapshotScript = redis.NewScript(prelude + `
if newer() or not settled() or field('epoch') ~= ARGV[1] then return 0 end
if redis.call('LLEN', upload) ~= tonumber(ARGV[3]) then return 0 end
local before = field('snapshot')
if tonumber(string.match(before, '%-(%d+)')) >= tonumber(ARGV[2]) then return 0 end
install(id(ARGV[1], ARGV[2]), ARGV[4])
redis.call('XTRIM', log, 'MINID', before)
return 1
`)

// pieceScript takes an index, and returns the snapshot's position and that piece, which is empty past the end.
var pieceScript = redis.NewScript(prelude + `
if not settled() then return unsettled end
return {field('snapshot'), redis.call('LINDEX', snapshot, ARGV[1]) or ''}
`)

// contestScript takes an epoch, and ends it so that there is another election.
var contestScript = redis.NewScript(prelude + `
if field('epoch') == ARGV[1] then redis.call('HDEL', head, 'server') end
return 0
`)

// bidScript takes a gateway's id, its sequence number, and how long bids are gathered. It says what that one is to do.
var bidScript = redis.NewScript(prelude + `
if settled() then return 'follow' end
local name, sequence, gather = 'bid ' .. ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if redis.call('HGET', election, 'server') ~= server() then
  redis.call('DEL', election)
  redis.call('HSET', election, 'server', server(), 'ends', now() + gather)
end
redis.call('HSET', election, name, ARGV[2] .. ' ' .. now())
redis.call('PEXPIRE', election, 3 * gather)
if now() < tonumber(redis.call('HGET', election, 'ends')) then return 'wait' end
local all = redis.call('HGETALL', election)
for i = 1, #all, 2 do
  local other, seen = string.match(all[i + 1], '^(%d+) (%d+)$')
  other = tonumber(other or -1)
  if (other > sequence or other == sequence and all[i] > name) and now() - seen < 2 * gather then return 'wait' end
end
if whole() and tonumber(field('sequence')) >= sequence then return 'adopt' end
return 'seed'
`)

// resumeScript starts an epoch. It takes its first entry and, to replace the stream with the upload, that
// snapshot's epoch, sequence, pieces and bytes. Epochs are times, so none is used twice although Redis forgot it.
var resumeScript = redis.NewScript(prelude + `
if newer() or settled() then return 0 end
local epoch, sequence
if #ARGV == 1 then
  if not whole() then return 0 end
  epoch, sequence = field('epoch'), field('sequence')
else
  if redis.call('LLEN', upload) ~= tonumber(ARGV[4]) then return 0 end
  epoch, sequence = ARGV[2], ARGV[3]
  redis.call('DEL', log, head)
  install(id(epoch, sequence), ARGV[5])
end
local raised = string.format('%d', math.max(epoch + 1, now()))
redis.call('XADD', log, id(raised, sequence + 1), 'after', epoch, 'entry', ARGV[1])
redis.call('HSET', head, 'format', format, 'server', server(), 'epoch', raised, 'sequence', sequence + 1)
redis.call('DEL', election)
return 1
`)
