//! Turns a plot's values into pixels.

use rayon::prelude::*;

use crate::run::plot::Plot;

type Rgba = [u8; 4];

const MAGENTA: Rgba = [255, 0, 255, 255];
/// For a number that would be magenta.
const NEARLY_MAGENTA: Rgba = [254, 0, 254, 255];
const TRANSPARENT: Rgba = [0; 4];
/// A fourth component is no part of the colour.
const MOST_SHOWN: usize = 3;

/// What a plot's pixels hold.
#[derive(Clone, Copy)]
pub struct Census {
    /// The least and the greatest finite value that is shown.
    extremes: [f64; 2],
    /// These count pixels.
    pub nan: u64,
    pub infinite: u64,
    pub unset: u64,
    pub nonzero: u64,
}

impl Census {
    const EMPTY: Self =
        Self { extremes: [f64::INFINITY, f64::NEG_INFINITY], nan: 0, infinite: 0, unset: 0, nonzero: 0 };

    pub fn of(plot: &Plot, is_a_picture: bool) -> Self {
        let shown = if is_a_picture { MOST_SHOWN } else { plot.components };
        let of_pixel = |pixel: usize| Self::of_pixel(values_at(plot, pixel), shown);
        (0..plot.pixels()).into_par_iter().with_min_len(4096).map(of_pixel).reduce(|| Self::EMPTY, Self::and)
    }

    fn of_pixel(values: Values, shown: usize) -> Self {
        let has = |test: fn(f64) -> bool| values.into_iter().flatten().any(test);
        let finite = || values.iter().take(shown).flatten().copied().filter(|value| value.is_finite());
        Self {
            extremes: [finite().fold(f64::INFINITY, f64::min), finite().fold(f64::NEG_INFINITY, f64::max)],
            nan: has(f64::is_nan).into(),
            infinite: (has(f64::is_infinite) && !has(f64::is_nan)).into(),
            unset: (!has(|_| true)).into(),
            nonzero: has(|value| value != 0.0).into(),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            extremes: [self.extremes[0].min(other.extremes[0]), self.extremes[1].max(other.extremes[1])],
            nan: self.nan + other.nan,
            infinite: self.infinite + other.infinite,
            unset: self.unset + other.unset,
            nonzero: self.nonzero + other.nonzero,
        }
    }

    /// None if no value is finite.
    pub fn range(&self) -> Option<[f64; 2]> {
        Some(self.extremes).filter(|[least, greatest]| least <= greatest)
    }
}

/// None for a component that is not set, or that the plot has not.
type Values = [Option<f64>; 4];

fn values_at(plot: &Plot, pixel: usize) -> Values {
    std::array::from_fn(|component| (component < plot.components).then(|| plot.value(pixel, component))?)
}

/// Row by row, from the top. One component goes by viridis, and more are red, green and blue.
pub fn of_values(plot: &Plot, [low, high]: [f64; 2]) -> Vec<Rgba> {
    let viridis: [Rgba; 256] = std::array::from_fn(|level| {
        let (red, green, blue) = colorous::VIRIDIS.eval_rational(level, 256).into_tuple();
        [red, green, blue, u8::MAX]
    });
    // Halved, since the width of a range of doubles may be none itself.
    let share_of =
        |value: f64| if low == high { 0.5 } else { (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) };
    let level = |value: Option<f64>| value.map_or(0, |value| (share_of(value) * 255.0 + 0.5) as u8);
    paint(plot, |values| match values {
        [None, None, None, None] => TRANSPARENT,
        _ if values.iter().flatten().any(|value| !value.is_finite()) => MAGENTA,
        [only, ..] if plot.components == 1 => viridis[usize::from(level(only))],
        [red, green, blue, _] => match [level(red), level(green), level(blue), u8::MAX] {
            MAGENTA => NEARLY_MAGENTA,
            colour => colour,
        },
    })
}

pub fn of_findings(plot: &Plot) -> Vec<Rgba> {
    paint(plot, |[found, ..]| if found == Some(0.0) { TRANSPARENT } else { MAGENTA })
}

fn paint(plot: &Plot, colour_of: impl Fn(Values) -> Rgba + Sync) -> Vec<Rgba> {
    let [width, height] = plot.size.map(|length| length as usize);
    let source_of =
        |at: usize| if plot.is_bottom_up { (height - 1 - at / width) * width + at % width } else { at };
    (0..plot.pixels())
        .into_par_iter()
        .with_min_len(4096)
        .map(|at| colour_of(values_at(plot, source_of(at))))
        .collect()
}
