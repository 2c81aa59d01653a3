-- Work of several kinds for Lua's interpreter, for utils/try-feedback.
-- Usage: lua mixed.lua SEED ROUNDS
math.randomseed(tonumber(arg[1]))

local function tree(depth)
  if depth == 0 then return {value = math.random(100)} end
  return {tree(depth - 1), tree(depth - 1)}
end

local function total(node)
  return node.value or total(node[1]) + total(node[2])
end

local function words()
  local list, counts, distinct = {}, {}, 0
  for i = 1, 4000 do list[i] = string.format("w%x", math.random(900)) end
  for word in table.concat(list, " "):gsub("w1", "v"):gmatch("%w+") do
    if not counts[word] then distinct = distinct + 1 end
    counts[word] = (counts[word] or 0) + 1
  end
  return distinct
end

local function sorted()
  local list = {}
  for i = 1, 1500 do list[i] = {key = math.random(10000)} end
  table.sort(list, function(a, b) return a.key < b.key end)
  return list[750].key
end

local Point = {}
Point.__index = Point
function Point.new(x, y) return setmetatable({x = x, y = y}, Point) end
function Point.__add(a, b) return Point.new(a.x + b.x, a.y + b.y) end
function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

local function walk()
  local steps = coroutine.wrap(function()
    for _ = 1, 4000 do coroutine.yield(Point.new(math.random(), 0.5)) end
  end)
  local place = Point.new(0, 0)
  for step in steps do place = place + step end
  return math.floor(place:length())
end

local function primes(limit)
  local composite, count = {}, 0
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local sum = 0
for _ = 1, tonumber(arg[2]) do
  sum = sum + total(tree(12)) + words() + sorted() + walk() + primes(30000)
end
print(sum)
