//! Scales, and ticks that people can read.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::combinators::{IntoLogRange, LogCoord};
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

/// The room that a tick's label needs.
const TICK_PIXELS: i32 = 46;
/// No scale goes beyond these, so that its width, and with it the search for ticks, stays finite.
const LEAST_ON_A_LOG_SCALE: f64 = 1e-9;
const MOST: f64 = 1e24;

#[derive(Clone, Copy)]
pub enum Axis {
    Log(Unit),
    /// Always reaches zero.
    Linear(Unit),
}

#[derive(Clone, Copy)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    Count,
    Factor,
    /// 1 is 100%.
    Share,
}

/// An axis that has been fitted to values and to pixels.
pub struct Scale {
    axis: Axis,
    range: Range<f64>,
    pixels: (i32, i32),
}

impl Axis {
    pub(super) fn fit(self, values: impl Iterator<Item = f64>, pixels: (i32, i32)) -> Scale {
        let is_log = matches!(self, Self::Log(_));
        let placeable = values.filter(|value| value.is_finite() && (*value > 0.0 || !is_log));
        let least = if is_log { LEAST_ON_A_LOG_SCALE } else { -MOST };
        let placeable = placeable.map(|value| value.clamp(least, MOST));
        let (low, high) = placeable.minmax().into_option().unwrap_or((1.0, 1.0));
        let range = if is_log {
            let margin = (high / low).powf(0.03).max((1.5 * low / high).sqrt());
            low / margin..high * margin
        } else if low == 0.0 && high == 0.0 {
            0.0..1.0
        } else {
            low.min(0.0) * 1.04..high.max(0.0) * 1.04
        };
        Scale { axis: self, range, pixels }
    }
}

impl Scale {
    pub fn between(&self, pixels: (i32, i32)) -> Self {
        Self { axis: self.axis, range: self.range.clone(), pixels }
    }

    pub fn has(&self, value: f64) -> bool {
        (self.range.start..=self.range.end).contains(&value)
    }

    /// A value beyond the scale is put at its end.
    pub fn pixel(&self, value: f64) -> i32 {
        let (range, value) = (self.range.clone(), value.max(self.range.start).min(self.range.end));
        match self.axis {
            Axis::Log(_) => LogCoord::<f64>::from(range.log_scale()).map(&value, self.pixels),
            Axis::Linear(_) => RangedCoordf64::from(range).map(&value, self.pixels),
        }
    }

    pub fn ticks(&self) -> Vec<(i32, String)> {
        let Range { start, end } = self.range;
        let even = |most: usize| RangedCoordf64::from(start..end).key_points(most);
        let powers = |multiples: &[f64], stride: i32| {
            let decades = start.log10().floor() as i32..=end.log10().ceil() as i32;
            let decades = decades.filter(|it| it % stride == 0).cartesian_product(multiples);
            decades.map(|(power, it)| it * 10f64.powi(power)).filter(|&it| self.has(it)).collect()
        };
        // From the finest to the coarsest. plotters' own log ticks skip the 2s and 5s.
        let (unit, choices): (Unit, Vec<Vec<f64>>) = match self.axis {
            Axis::Log(unit) if end / start > 3.0 => {
                let steps: [(&[f64], i32); 6] = [
                    (&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], 1),
                    (&[1.0, 2.0, 5.0], 1),
                    (&[1.0, 3.0], 1),
                    (&[1.0], 1),
                    (&[1.0], 2),
                    (&[1.0], 3),
                ];
                (unit, steps.map(|(multiples, stride)| powers(multiples, stride)).into())
            }
            Axis::Log(unit) | Axis::Linear(unit) => (unit, [10, 6, 4, 3, 2].map(even).into()),
        };
        let has_room = |values: &Vec<f64>| {
            let pixels = values.iter().map(|&value| self.pixel(value));
            pixels.tuple_windows().all(|(a, b)| (a - b).abs() >= TICK_PIXELS)
        };
        let values = choices.into_iter().find(has_room).unwrap_or_default();
        values.into_iter().map(|value| (self.pixel(value), unit.tick(value))).collect()
    }
}

impl Unit {
    fn tick(self, value: f64) -> String {
        let units: &[(f64, &str)] = match self {
            Self::Nanoseconds => &[(1.0, " ns"), (1e3, " µs"), (1e6, " ms"), (1e9, " s")],
            Self::Bytes => &[(1.0, " B"), (1e3, " kB"), (1e6, " MB")],
            Self::Count => &[(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G")],
            Self::Factor => &[(1.0, "×")],
            Self::Share => &[(0.01, "%")],
        };
        let (size, unit) = units.iter().rfind(|it| value >= it.0 * 0.9999).unwrap_or(&units[0]);
        match (value / size * 1e4).round() / 1e4 {
            0.0 => "0".into(),
            number => format!("{number}{unit}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: [f64; 2], pixels: i32) -> String {
        axis.fit(values.into_iter(), (0, pixels)).ticks().into_iter().map(|it| it.1).join(", ")
    }

    #[test]
    fn ticks_thin_out_to_fit() {
        let time = Axis::Log(Unit::Nanoseconds);
        assert_eq!(
            labels(time, [9e3, 1.1e6], 400),
            "10 µs, 20 µs, 50 µs, 100 µs, 200 µs, 500 µs, 1 ms"
        );
        assert_eq!(labels(time, [9e3, 1.1e6], 150), "10 µs, 100 µs, 1 ms");
        assert_eq!(labels(Axis::Linear(Unit::Share), [-0.3, -0.1], 200), "-30%, -20%, -10%, 0");
    }

    #[test]
    fn absurd_values_go_to_the_ends_of_a_finite_scale() {
        for axis in [Axis::Log(Unit::Nanoseconds), Axis::Linear(Unit::Nanoseconds)] {
            let scale = axis.fit([1e-300, f64::MAX].into_iter(), (0, 1000));
            assert!(scale.range.end.is_finite());
            assert_eq!([1e-300, f64::MAX].map(|value| scale.pixel(value)), [0, 1000]);
            assert!(!scale.ticks().is_empty());
        }
    }

    #[test]
    fn equal_ratios_are_equal_distances_on_a_log_scale() {
        let scale = Axis::Log(Unit::Bytes).fit([10.0, 1000.0].into_iter(), (0, 1000));
        let [low, middle, high] = [10.0, 100.0, 1000.0].map(|value| scale.pixel(value));
        assert!(low > 0 && high < 1000 && (middle - low).abs_diff(high - middle) <= 1);
        assert_eq!(scale.pixel(0.0), 0);
    }
}
