//! The usual level of a figure over many runs, and how far chance moves it.

/// For normally scattered figures, the median distance between neighbours is this many standard deviations.
const DEVIATIONS_IN_USUAL_JUMP: f64 = 0.954;
/// A run stands out if it costs this many times as much as the usual one.
const LEAST_RATIO: f64 = 1.5;
/// A count, which hardly scatters, also stands out by this ratio if that is `FAR` standard deviations.
const LEAST_RATIO_OF_COUNT: f64 = 1.1;
pub(super) const FAR: f64 = 10.0;

/// It is 0 for no values.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    match sorted.len() {
        0 => 0.0,
        count => sorted[(count - 1) / 2].midpoint(sorted[count / 2]),
    }
}

/// The difference between each run and the one before it.
pub(super) fn jumps(values: &[f64]) -> Vec<f64> {
    values.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// The standard deviation of one run. It is taken from the jumps between neighbours, so that a few steps or outliers do
/// not raise it.
pub(super) fn deviation(values: &[f64]) -> f64 {
    let mut sizes: Vec<_> = jumps(values).into_iter().map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    sizes
        .get(sizes.len().saturating_sub(1) / 2)
        .map_or(0.0, |usual| usual / DEVIATIONS_IN_USUAL_JUMP)
}

/// The places of the runs that cost far more than the median one, the costliest first.
pub fn standing_out(values: &[f64], is_timed: bool) -> Vec<usize> {
    let (usual, deviation) = (median(values), deviation(values));
    let stands_out = |&place: &usize| {
        let value = values[place];
        value >= LEAST_RATIO * usual
            || !is_timed
                && value >= LEAST_RATIO_OF_COUNT * usual
                && value - usual >= FAR * deviation
    };
    let mut places: Vec<_> = (0..values.len())
        .filter(|_| values.len() >= 3 && usual > 0.0)
        .filter(stands_out)
        .collect();
    places.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    places
}
