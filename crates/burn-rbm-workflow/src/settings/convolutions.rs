//! The sizes of convolutional layers.

use std::fmt;
use std::str::FromStr;

use burn_rbm::{ConvRbmConfig, Model, PictureShape, Window};

use super::{HiddenUnits, Settings};
use crate::declaration::forms::as_text;
use crate::error::SettingError;

const FORM: &str =
    "FILTERSxSIZE for each layer, as in 32x5,64x5, with /POOL for blocks other than 2 × 2";

/// Convolutional layers, from the lowest up. It is parsed from text such as `32x5,64x3/1`.
#[derive(Clone, Debug, PartialEq)]
pub struct Convolutions(pub(crate) Vec<Convolution>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Convolution {
    pub(crate) filters: usize,
    size: usize,
    pool: Option<usize>,
}

impl Convolutions {
    /// Those of a `model`, if it has any.
    pub fn of(model: &Model) -> Option<Self> {
        let layer = |(window, width): (Window, usize)| Convolution {
            filters: width / window.output(1).values(),
            size: window.size(),
            pool: Some(window.pool()),
        };
        let layers = Vec::from_iter(model.windows().into_iter().zip(model.widths()).map(layer));
        (!layers.is_empty()).then_some(Self(layers))
    }
}

impl Convolution {
    pub(crate) fn config(self, input: PictureShape) -> ConvRbmConfig {
        ConvRbmConfig::new(input, self.filters, self.size).with_pool(self.pool)
    }

    fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|&number: &usize| number > 0)
        };
        let (filters, rest) = text.split_once(['x', 'X', '×'])?;
        let (size, pool) = match rest.split_once('/') {
            Some((size, pool)) => (size, Some(number(pool)?)),
            None => (rest, None),
        };
        Some(Self {
            filters: number(filters)?,
            size: number(size)?,
            pool,
        })
    }
}

impl Settings {
    /// The convolutional layers of its stack.
    pub(crate) fn convolutions(&self) -> &[Convolution] {
        self.conv.as_ref().map_or(&[], |layers| &layers.0)
    }

    /// Refuses what the library's trainer would not know to refuse.
    pub(super) fn check_for_convolution(&self) -> Result<(), SettingError> {
        let given = [
            (
                "hidden_units",
                self.hidden_units() != HiddenUnits::Bernoulli,
            ),
            ("hidden_bias", self.hidden_bias.is_some()),
            ("initial_variance", self.initial_variance.is_some()),
        ];
        let found = given.into_iter().find(|(_, is_given)| *is_given);
        found.map_or(Ok(()), |(setting, _)| {
            Err(SettingError::NotForConvolutions { setting })
        })
    }
}

as_text!(Convolutions);

impl FromStr for Convolutions {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let layers = text
            .split(',')
            .map(Convolution::parse)
            .collect::<Option<_>>();
        layers
            .map(Self)
            .ok_or_else(|| SettingError::malformed(text, FORM))
    }
}

impl fmt::Display for Convolutions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |&Convolution {
                         filters,
                         size,
                         pool,
                     }: &Convolution| match pool {
            Some(pool) => format!("{filters}x{size}/{pool}"),
            None => format!("{filters}x{size}"),
        };
        formatter.write_str(&Vec::from_iter(self.0.iter().map(shown)).join(","))
    }
}
