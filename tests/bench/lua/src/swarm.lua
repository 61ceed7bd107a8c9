--!native
--!optimize 2
-- Boids on a uniform grid: the algorithm of guest/src/swarm.rs, for both Luau and LuaJIT.

local count, side, reach, separation, alignment, top_speed, dt, vxs, vzs, read_positions, write_positions = ...
local floor, sqrt, min, max = math.floor, math.sqrt, math.min, math.max
local cells = floor(side / reach)

local function zeros(length)
	local list = {}
	for index = 1, length do
		list[index] = 0
	end
	return list
end

local xs, zs, homes = zeros(count), zeros(count), zeros(count)
local sorted_x, sorted_z, sorted_vx, sorted_vz = zeros(count), zeros(count), zeros(count), zeros(count)
local starts = zeros(cells * cells + 1)

return function()
	-- Locals live in registers, where upvalues would be fetched on every use.
	local xs, zs, vxs, vzs, homes, starts = xs, zs, vxs, vzs, homes, starts
	local sorted_x, sorted_z, sorted_vx, sorted_vz = sorted_x, sorted_z, sorted_vx, sorted_vz
	local cells, reach, reach_squared = cells, reach, reach * reach
	read_positions(xs, zs)

	for cell = 1, cells * cells + 1 do
		starts[cell] = 0
	end
	for index = 1, count do
		local home = min(floor(zs[index] / reach), cells - 1) * cells + min(floor(xs[index] / reach), cells - 1) + 1
		homes[index] = home
		starts[home] = starts[home] + 1
	end
	for cell = 2, cells * cells + 1 do
		starts[cell] = starts[cell] + starts[cell - 1]
	end
	for index = 1, count do
		local home = homes[index]
		local place = starts[home]
		starts[home] = place - 1
		sorted_x[place], sorted_z[place] = xs[index], zs[index]
		sorted_vx[place], sorted_vz[place] = vxs[index], vzs[index]
	end

	for index = 1, count do
		local x, z = xs[index], zs[index]
		local column, own_row = min(floor(x / reach), cells - 1), min(floor(z / reach), cells - 1)
		local left, right = max(column - 1, 0) + 1, min(column + 2, cells) + 1
		local push_x, push_z, flow_x, flow_z, total = 0, 0, 0, 0, 0
		for row = max(own_row - 1, 0), min(own_row + 1, cells - 1) do
			for other = starts[row * cells + left] + 1, starts[row * cells + right] do
				local dx, dz = x - sorted_x[other], z - sorted_z[other]
				-- No branch here: it could not be predicted, and would split LuaJIT's trace.
				local weight = max(reach_squared - (dx * dx + dz * dz), 0)
				push_x, push_z = push_x + dx * weight, push_z + dz * weight
				flow_x, flow_z = flow_x + sorted_vx[other] * weight, flow_z + sorted_vz[other] * weight
				total = total + weight
			end
		end
		local vx, vz = vxs[index], vzs[index]
		vx = vx + separation * push_x / total + alignment * (flow_x / total - vx)
		vz = vz + separation * push_z / total + alignment * (flow_z / total - vz)
		local brake = top_speed / max(sqrt(vx * vx + vz * vz), top_speed)
		vx, vz = vx * brake, vz * brake
		vxs[index], vzs[index] = vx, vz
		xs[index], zs[index] = (x + vx * dt) % side, (z + vz * dt) % side
	end
	write_positions(xs, zs)
end
