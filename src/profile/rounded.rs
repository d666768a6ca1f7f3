//! Numbers that a report has rounded.

use std::ops::Add;

/// A number as it was printed, or a sum of such numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounded {
    pub(super) value: f64,
    /// The most that printing can have changed it: 0.005 for `1.25`.
    pub(super) rounding: f64,
}

impl Rounded {
    /// Reads a decimal number. In some locales the point is a comma.
    pub(super) fn parse(text: &str) -> Option<Rounded> {
        let text = text.replace(',', ".");
        let is_plain = text.len() < 30 && text.bytes().all(|byte| b"-.0123456789".contains(&byte));
        let value = text.parse().ok().filter(|_| is_plain)?;
        let places = text.split_once('.').map_or(0, |(_, places)| places.len());
        let rounding = 0.5 / 10f64.powi(places as i32);
        Some(Rounded { value, rounding })
    }
}

impl Add for Rounded {
    type Output = Rounded;

    fn add(self, other: Rounded) -> Rounded {
        let (value, rounding) = (self.value + other.value, self.rounding + other.rounding);
        Rounded { value, rounding }
    }
}
