//! An NPC's daily round: walk to the tree, pick an apple, walk to the baker and hand it over.
//!
//! The round is a list of the same actions that a player types, in the same kind of queue. Where it
//! depends on how things stand, a script step decides and adds the next actions.

use roost_sdk::prelude::*;

const TREE: Point = Point::new(-9.0, -13.0);
const STALL: Point = Point::new(-4.0, -9.0);

#[derive(Default, Serialize, Deserialize)]
struct Round {
    courier: Entity,
    baker: Entity,
    apple: Option<Key>,
}

impl ServerMod for Round {
    fn init(&mut self) -> Result {
        self.courier = Entity::spawn("courier", STALL.at_height(0.8), 0.0)?;
        self.courier.set_label("Courier · Recadero")?;
        self.baker = Entity::spawn("baker", STALL.at_height(0.8) + Vec3::X * 1.5, 0.0)?;
        Ok(self.baker.set_label("Baker · Panadero")?)
    }

    fn start(&mut self) -> Result {
        // A reload loses the steps in the queue, so the round begins again.
        self.courier.stop()?;
        self.set_out()
    }
}

impl Round {
    fn set_out(&mut self) -> Result {
        self.courier.enqueue(Action::Go(TREE))?;
        self.courier.enqueue_step(Self::pick_apple)?;
        Ok(())
    }

    fn pick_apple(&mut self, _: &Context) -> Result {
        // The last one has been eaten by now.
        if let Some(old) = self.apple.take().and_then(Entity::by_key) {
            old.despawn()?;
        }
        let apple = Entity::spawn("apple", TREE.at_height(0.2), 0.0)?.key()?;
        self.apple = Some(apple);
        self.courier.enqueue(Action::Take(apple))?;
        self.courier.enqueue(Action::Go(STALL))?;
        self.courier.enqueue_step(Self::hand_over)?;
        Ok(())
    }

    /// A player who waits at the stall with empty hands is served before the baker.
    fn hand_over(&mut self, _: &Context) -> Result {
        let mut waiting = self.courier.sense(3.0)?;
        waiting.retain(|it| it.mobile && it.carrying.is_none());
        if let Some(taker) = waiting.into_iter().min_by_key(|it| it.session.is_none()) {
            let greeting = match taker.session {
                Some(player) => Action::Say(player.render(text!("for-you", name = &taker.name))?),
                None => Action::Say(format!("An apple for you, {}!", taker.name)),
            };
            self.courier.enqueue(greeting)?;
            self.courier.enqueue(Action::Give(taker.key))?;
        }
        self.courier.enqueue(Action::Wait(seconds(15.0)))?;
        self.set_out()
    }
}

server_mod!(Round);
