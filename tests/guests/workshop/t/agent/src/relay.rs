//! The services `t:relay/n0` to `n9`, each of which runs a program.

use roost_sdk::prelude::*;

use crate::Agent;

macro_rules! relays {
    ($($number:literal $used:literal $user:ident $offered:literal $provider:ident { $($more:item)* })*) => {
        $(
            use_service!($used as $user);
            provide_service!(Agent, $offered as $provider);

            impl $provider::Provider for Agent {
                fn run(&mut self, program: String) -> Result<String> {
                    crate::run(&program).or_else(|why| decline!("{why}"))
                }

                $($more)*
            }
        )*

        pub fn call(number: &str, program: &str) -> Result<String> {
            match number {
                $($number => Ok($user::run(program)?),)*
                _ => bail!("there is no relay {number}"),
            }
        }
    };
}

relays! {
    "0" "t:relay/n0@1.0.0" to0 "t:relay/n0@1.1.0" n0 {
        fn echo(&mut self, parcel: n0::Parcel) -> Result<n0::Parcel> {
            Ok(parcel)
        }
    }
    "1" "t:relay/n1@1.0.0" to1 "t:relay/n1@1.1.0" n1 {}
    "2" "t:relay/n2@1.0.0" to2 "t:relay/n2@1.1.0" n2 {}
    "3" "t:relay/n3@1.0.0" to3 "t:relay/n3@1.1.0" n3 {}
    "4" "t:relay/n4@1.0.0" to4 "t:relay/n4@1.1.0" n4 {}
    "5" "t:relay/n5@1.0.0" to5 "t:relay/n5@1.1.0" n5 {}
    "6" "t:relay/n6@1.0.0" to6 "t:relay/n6@1.1.0" n6 {}
    "7" "t:relay/n7@1.0.0" to7 "t:relay/n7@1.1.0" n7 {}
    "8" "t:relay/n8@1.0.0" to8 "t:relay/n8@1.1.0" n8 {}
    "9" "t:relay/n9@1.0.0" to9 "t:relay/n9@1.1.0" n9 {}
}

/// Sends a value of every kind there and back, with so many further list items.
pub fn echo(padding: usize) -> Result<String> {
    let mut shapes = vec![to0::Shape::Line(1.5), to0::Shape::Named("é".into())];
    shapes.resize(2 + padding, to0::Shape::Dot);
    let (marks, size) = (to0::Marks::RED | to0::Marks::BLUE, to0::Size::Large);
    let sent = to0::Parcel { weight: u64::MAX, marks, size, shapes, label: Some(('ß', -3)) };
    let same = format!("{:?}", to0::echo(&sent)?) == format!("{sent:?}");
    Ok(if same { "same" } else { "changed" }.to_owned())
}
