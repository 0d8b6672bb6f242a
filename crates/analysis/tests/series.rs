//! The shapes of a series of figures. The noise is seeded, so every run of the tests sees the same figures.

use profscope_analysis::series::*;

/// Figures that scatter about normally around 0, with a standard deviation of 1.
fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    move || {
        let mut uniform = || {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            (state >> 11) as f64 / (1u64 << 53) as f64
        };
        (0..12).map(|_| uniform()).sum::<f64>() - 6.0
    }
}

fn noisy(seed: u64, count: usize, deviation: f64, level: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut next = noise(seed);
    (0..count)
        .map(|place| level(place) + deviation * next())
        .collect()
}

fn places(values: &[f64], is_timed: bool) -> Vec<usize> {
    steps(values, 5.0, is_timed)
        .iter()
        .map(|step| step.place)
        .collect()
}

#[test]
fn equal_runs_with_noise_seldom_suggest_a_step_and_never_drift() {
    let mut suggestions = 0;
    for seed in 0..300 {
        let values = noisy(seed, [10, 20, 200][seed as usize % 3], 4.0, |_| 100.0);
        suggestions += places(&values, true).len();
        assert_eq!(drift(&values, 10.0, true), None, "{seed}");
        assert_eq!(standing_out(&values, true), [0; 0]);
    }
    assert!(suggestions <= 6, "{suggestions}");
}

#[test]
fn a_step_of_eight_deviations_is_found_at_its_place() {
    let finds = |&seed: &u64| {
        places(
            &noisy(
                seed,
                20,
                3.0,
                |place| if place < 12 { 100.0 } else { 124.0 },
            ),
            true,
        ) == [12]
    };
    let found = (0..100).filter(finds).count();
    assert!(found >= 95, "{found}");
}

#[test]
fn a_count_may_step_at_the_last_run_but_a_time_may_not() {
    let values = [100.0, 100.0, 101.0, 100.0, 130.0];
    assert_eq!(
        (places(&values, false), places(&values, true)),
        (vec![4], vec![])
    );
}

#[test]
fn a_spike_is_no_step_but_stands_out() {
    let values = [100.0, 100.0, 100.0, 125.0, 100.0, 100.0, 100.0];
    assert_eq!(
        (places(&values, false), standing_out(&values, false)),
        (vec![], vec![3])
    );
    assert_eq!(drift(&values, 2.0, false), None);
}

#[test]
fn requests_of_two_kinds_in_any_order_have_no_step() {
    for seed in 0..50 {
        let mut next = noise(seed);
        let values: Vec<_> = (0..200)
            .map(|_| if next() > 0.5 { 300.0 } else { 100.0 } + next())
            .collect();
        assert_eq!(places(&values, true), [0; 0], "{seed}");
    }
}

#[test]
fn a_drift_is_no_step_and_a_step_is_no_drift() {
    let rising: Vec<_> = (0..20)
        .map(|place| 100.0 + 6.0 * f64::from(place))
        .collect();
    assert_eq!(
        (places(&rising, false), drift(&rising, 2.0, false)),
        (
            vec![],
            Some(Drift {
                from: 100.0,
                to: 214.0
            })
        )
    );
    for seed in 0..50 {
        assert!(
            drift(
                &noisy(seed, 40, 3.0, |place| 100.0 + place as f64),
                10.0,
                true
            )
            .is_some(),
            "{seed}"
        );
        assert_eq!(
            drift(
                &noisy(seed, 40, 3.0, |place| if place < 20 {
                    100.0
                } else {
                    140.0
                }),
                10.0,
                true
            ),
            None,
            "{seed}"
        );
    }
    assert_eq!(
        without_steps(&[1.0, 2.0, 12.0, 13.0], &[2]),
        [1.0, 2.0, 2.0, 3.0]
    );
}

#[test]
fn memory_that_levels_off_or_jumps_once_does_not_keep_growing() {
    assert!(keeps_growing(&[10.0, 20.0, 30.0], 1.0));
    assert!(!keeps_growing(&[10.0, 25.0, 29.0, 30.0, 30.1], 1.0));
    assert!(!keeps_growing(&[10.0, 10.1, 30.0], 1.0));
    assert!(!keeps_growing(&[10.0, 20.0, 30.0], 25.0));
}

#[test]
fn the_power_of_a_growth_is_named_only_if_it_is_clearly_above_1() {
    let sizes = [4.0, 1.0, 2.0, 1.0];
    let power = power_of_growth(&[48.0, 2.0, 12.0, 4.0], &sizes)
        .unwrap()
        .exponent;
    assert!((power - 2.0).abs() < 1e-9, "{power}");
    let sizes = [1000.0, 2000.0, 4000.0];
    assert_eq!(
        power_of_growth(&sizes.map(|size: f64| size * size.ln()), &sizes),
        None
    );
    assert_eq!(power_of_growth(&[1.0, 16.0, 17.0], &sizes), None);
    assert_eq!(power_of_growth(&[0.0, 0.0, 17.0], &sizes), None);
}

#[test]
fn neither_a_fixed_cost_nor_two_close_sizes_hide_a_power() {
    let sizes = [100.0, 200.0, 1e3, 1e4, 1e5];
    let power = power_of_growth(&sizes.map(|size| 1e6 + size * size), &sizes).unwrap();
    assert_eq!(power.from_size, Some(1e3));
    assert!((1.8..2.0).contains(&power.exponent), "{power:?}");
    let power = power_of_growth(
        &[101.0, 100.0, 400.0, 1600.0],
        &[1000.0, 1010.0, 2000.0, 4000.0],
    )
    .unwrap();
    assert!((1.95..2.05).contains(&power.exponent), "{power:?}");
}

#[test]
fn each_step_of_an_exact_count_is_found_however_many_and_however_close() {
    let sorted = |values: &[f64]| {
        let mut places = places(values, false);
        places.sort();
        places
    };
    let stairs: Vec<_> = (0..18)
        .map(|run| 200.0 + 30.0 * f64::from(run / 3))
        .collect();
    assert_eq!(sorted(&stairs), [3, 6, 9, 12, 15]);
    assert_eq!(
        sorted(&[
            200.0, 200.0, 200.0, 200.0, 230.0, 260.0, 290.0, 290.0, 290.0, 290.0
        ]),
        [4, 5, 6]
    );
    let there_and_back: Vec<_> = (0..24)
        .map(|run| 200.0 + 50.0 * f64::from(run / 4 % 2))
        .collect();
    assert_eq!(sorted(&there_and_back), [4, 8, 12, 16, 20]);
    assert_eq!(
        sorted(&[200.0, 200.0, 200.0, 200.0, 200.0, 250.0, 200.0, 250.0]),
        [0; 0]
    );
    assert!(drift(&[200.0, 300.0, 500.0, 900.0, 1700.0], 4.0, false).is_some());
}
