"""A server half in Python, written straight against the public contract and a service's WIT."""

import lending
from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import server_api
from wit_world.imports import economy, entity, log, resolve, session, types
from wit_world.imports.player import Player

PERCH = types.Vec3(0.0, 1.0, -2.0)
HOP = 0.1

lending.leave_to_handlers()


async def name_of(player: Player) -> str:
    return dict(await session.get_all(player.session())).get("name", "stranger")


async def move(thing: entity.Handle, to: types.Vec3) -> None:
    transform = resolve.component("transform")
    translation = resolve.field(transform, "translation")
    value = types.FieldValue_Vec3(to)
    await entity.set_component(thing, transform, [entity.ComponentField(translation, value)])


def drop_coin(account: types.Uuid) -> str:
    """The economy is a mod in Rust. A service's error arrives here as an exception."""
    wallet = economy.Holder_Account(account)
    try:
        economy.mint(wallet, economy.Money(1, "coins"), "from Polly")
        return f"has {economy.balance(wallet, 'coins')} coins"
    except Err as error:
        return f"gets no coin: {error.value}"


class ServerApi(exports.ServerApi):
    """The host makes a new object for each call, so the state is the class's."""

    pokes: int = 0

    async def init(self) -> None:
        with await entity.spawn("parrot", entity.SpawnPoint(PERCH, 0.0)) as parrot:
            await entity.set_id(parrot, "polly")
        log.log(log.Level.INFO, "Polly is on her perch")

    async def on_join(
        self, ctx: types.Context, player: Player, arrival: server_api.Arrival
    ) -> None:
        with player:
            log.log(log.Level.INFO, f"Hello, {await name_of(player)}! Squawk!")

    async def on_interact(
        self,
        ctx: types.Context,
        player: Player,
        target: server_api.TargetRef,
        hit_point: types.Vec3,
        distance: float,
    ) -> None:
        ServerApi.pokes += 1
        if target.entity is not None:
            with target.entity as parrot:
                await move(parrot, types.Vec3(PERCH.x, PERCH.y + HOP * self.pokes, PERCH.z))
        with player:
            name, account = await name_of(player), player.user()
        log.log(log.Level.INFO, f"{name} pokes {target.id}: poke {self.pokes}")
        if account is not None:
            log.log(log.Level.INFO, f"{name} {drop_coin(account)}")

    async def on_leave(
        self, ctx: types.Context, player: Player, reason: server_api.LeaveReason
    ) -> None:
        with player:
            log.log(log.Level.INFO, f"Goodbye, session {player.session()}!")

    # A component exports the whole interface. This mod's manifest routes none of the rest.

    async def on_tick(self, ctx: types.Context, dt: float) -> None:
        pass

    async def on_contact(
        self,
        ctx: types.Context,
        target: server_api.TargetRef,
        other: types.PhysicsObject,
        point: types.Vec3,
        edge: server_api.ContactEdge,
    ) -> None:
        pass

    async def on_request(
        self, ctx: types.Context, player: Player, request: int, payload: bytes
    ) -> bytes:
        raise Err(types.Error(1, "this mod answers no requests", b""))

    async def on_signal(self, ctx: types.Context, signal: int, source: int, payload: bytes) -> None:
        pass

    async def allow(self, ctx: types.Context) -> server_api.Verdict:
        return server_api.Verdict_Allow()

    on_body_created = on_body_destroyed = on_entity_spawned = on_entity_despawned = allow
    on_component_changed = on_map_loaded = on_map_unloaded = on_session_started = allow
    on_session_ended = on_possession_changed = on_profile_swapped = body_spawn_requested = allow
