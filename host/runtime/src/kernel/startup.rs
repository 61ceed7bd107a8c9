//! Running a half's `init` at startup, when there is no tick to protect.

use roost_sandbox::Fault;

use super::scheduler::run_next_slice;
use super::{Driver, HalfId, Intake, Life, Side};

/// Time passes for a half that sleeps, at the price of the fuel that those ticks would have given it.
/// A wait for a service is likewise measured in the fuel of its ticks.
pub(crate) fn run_init(driver: &mut impl Driver, half: HalfId) {
    let kernel = driver.kernel();
    let (pool, allowance) = (kernel.pool(Side::Server), kernel.limits().init_fuel);
    let patience = pool.saturating_mul(kernel.limits().service_ticks);
    let tick = 1_000_000_000 / u64::from(kernel.config.tick_rate);
    let (mut spent, mut waited) = (0_u64, 0_u64);
    driver.settle();
    while driver.kernel().halves.get(half).is_some_and(|it| it.life() == Life::Starting) {
        if spent > allowance {
            let cause = "it used up the fuel for starting; look for a loop or a sleep that does not \
                         end, or raise `init_fuel` under [limits]";
            return driver.fail(half, Fault::new(cause.to_owned()));
        }
        let was_waiting = driver.kernel().is_waiting_for_a_service(half);
        let (fuel, time) = match run_next_slice(driver, half, u64::MAX, Intake::All) {
            Some(slice) => {
                slice.failure.into_iter().for_each(|(failed, fault)| driver.fail(failed, fault));
                (slice.fuel, slice.fuel)
            }
            None if driver.await_answers() => (0, 0),
            None => {
                let kernel = driver.kernel();
                kernel.startup_nanoseconds += tick;
                kernel.wall_clock = kernel.wall_clock.saturating_add(tick);
                kernel.awake.iter().for_each(|&id| {
                    kernel.halves.get_mut(id).into_iter().for_each(|it| it.fell_asleep = None)
                });
                (2 * pool, pool)
            }
        };
        (spent, waited) = (spent + fuel, if was_waiting { waited + time } else { 0 });
        if waited > patience {
            driver.time_out(half);
        }
    }
}
