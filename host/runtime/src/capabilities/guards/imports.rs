//! `guards`: registering guards and their boxes.

use roost_world::{GuardRules, Vec3};

use crate::bindings::wit::{Error, guards};
use crate::capabilities::Guest;
use crate::content::Power;

fn corners(boxes: &[guards::Area]) -> Vec<(Vec3, Vec3)> {
    boxes.iter().map(|area| (area.min.into(), area.max.into())).collect()
}

impl guards::Host for Guest {
    fn register(&mut self, name: String, written: guards::Rules) -> Result<(), Error> {
        let bytes = name.len() + written.verbs.iter().map(|verb| 200 + verb.len()).sum::<usize>();
        self.change("guards.register", bytes, |import| {
            import.check_power(Power::Guard)?;
            let mut rules = GuardRules::default();
            (rules.priority, rules.only_in_boxes, rules.allows_if_silent) =
                (written.priority, written.only_in_boxes, written.allows_if_silent);
            let (world, me) = import.own();
            Ok(world.add_guard(me, &name, &written.verbs, rules)?)
        })
    }

    fn remove(&mut self, name: String) -> Result<(), Error> {
        self.change("guards.remove", name.len(), |import| {
            let (world, me) = import.own();
            world.remove_guard(me, &name);
            Ok(())
        })
    }

    fn keep_earlier(&mut self) {
        self.answer(|import| {
        let (core, me) = (&mut import.game.core, import.module);
        if core.kernel.served_mod(import.half).is_some() && core.world.has_inherited_guards(me)
            && import.game.capabilities.guards.unready.insert(me) {
            let text = "it could not start, so its earlier guards hold, and count as silent; mend it and `reload` it, or `disable` it";
            core.kernel.warn(me, text.to_owned());
        }
    });
    }

    fn add_boxes(&mut self, name: String, boxes: Vec<guards::Area>) -> Result<(), Error> {
        self.change("guards.add-boxes", name.len() + size_of_val(&*boxes), |import| {
            import.check_power(Power::Guard)?;
            let (world, me) = import.own();
            Ok(world.add_guard_boxes(me, &name, &corners(&boxes))?)
        })
    }

    fn remove_boxes(&mut self, name: String, boxes: Vec<guards::Area>) -> Result<(), Error> {
        self.change("guards.remove-boxes", name.len() + size_of_val(&*boxes), |import| {
            let (world, me) = import.own();
            Ok(world.remove_guard_boxes(me, &name, &corners(&boxes))?)
        })
    }
}
