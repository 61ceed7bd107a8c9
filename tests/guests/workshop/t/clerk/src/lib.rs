//! `verb try NAME` runs the script of that name, and `verb report` logs how things stand.

use roost_sdk::prelude::*;

#[derive(Default, Serialize, Deserialize)]
struct Clerk {
    pig: Entity,
    #[serde(skip)]
    field: Option<Field>,
    #[serde(skip)]
    last: Script,
}

impl ServerMod for Clerk {
    fn init(&mut self) -> Result {
        self.pig = Entity::spawn("pig", vec3(0.0, 0.5, -2.0), 0.0)?;
        Ok(())
    }

    fn start(&mut self) -> Result {
        let field = Field::mount(&Entity::spawn("pig", vec3(0.0, 0.5, 0.0), 0.0)?)?;
        field.on_event(|_: &mut Self, _, event| {
            info!("unawaited: {event:?}");
            Ok(())
        });
        self.field = Some(field.clone());
        verbs::operator("try", "", move |clerk: &mut Self, _, _, name| {
            clerk.last = script(run(name.to_owned(), field.clone(), clerk.pig.clone()));
            Ok(())
        })?;
        verbs::operator("cancel", "", |clerk: &mut Self, _, _, _| {
            clerk.last.cancel();
            Ok(())
        })?;
        verbs::operator("report", "", |clerk: &mut Self, _, _, _| {
            let field = clerk.field.as_ref().map(Field::read).unwrap_or_default();
            let pig = clerk.pig.position().map_or("gone".to_owned(), |at| format!("{:.0}", at.y));
            info!("field {field}; pig {pig}; stored {:?}", storage::shared().keys(""));
            Ok(())
        })?;
        Ok(())
    }
}

async fn run(name: String, field: Field, pig: Entity) -> Result {
    match name.as_str() {
        "store" => {
            storage::shared().set("before", &1)?;
            sleep(Ticks(2)).await?;
            storage::shared().set("after", &2)?;
            bail!("on purpose");
        }
        "neighbours" => {
            for (key, sound) in [("first", true), ("second", false), ("third", true)] {
                time::after(Ticks(1), move |_: &mut Clerk, _| {
                    storage::shared().set(key, &())?;
                    ensure!(sound, "on purpose");
                    Ok(())
                })?;
            }
        }
        "hold" => {
            field.capture(pig.key()?)?;
            field.move_by(Offset::up(2.5)).await?;
            sleep(seconds(1.0)).await?;
            field.move_by(Offset::up(40.0)).await?;
        }
        "lose-then-move" => {
            field.capture(pig.key()?)?;
            field.set_power(false);
            field.set_power(true);
            field.capture(pig.key()?)?;
            field.start_move(Offset::up(9.0))?;
            info!("moved: {:?}", field.move_by(Offset::up(1.0)).await);
        }
        "lose-unit" => {
            time::after(Ticks(4), |clerk: &mut Clerk, _| Ok(clerk.pig.clone().despawn()?))?;
            info!("went: {:?}", Unit::register(&pig, 1.0)?.go_to(Point::new(90.0, 0.0)).await);
        }
        "give-up" => {
            let walk = pig.perform(Action::Go(Point::new(90.0, 0.0)));
            info!("walked: {:?}", time::timeout(Ticks(8), walk).await?);
            pig.stop()?;
            info!("dropped: {:?}", pig.perform(Action::Drop).await.map_err(|it| it.to_string()));
        }
        _ => bail!("no script is called {name}"),
    }
    Ok(())
}

server_mod!(Clerk);
