//! Where the pixels of a picture lie in a row, and where the filters go.

use std::fmt;

use burn_rbm_kernels::Cut;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{require, require_some};

/// The patches of one picture hold at most so many values.
const MOST_VALUES: usize = 1 << 27;

/// So many values, several times over, stay in a core's own cache.
const CACHED_VALUES: usize = 1 << 17;

/// Whether a row holds its picture channel after channel, or pixel after pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelOrder {
    /// `[channels, height, width]`, as in burn and PyTorch.
    First,
    /// `[height, width, channels]`, as in picture files.
    Last,
}

/// The picture that a row of data is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each field is named for what it counts")]
pub struct PictureShape {
    pub channels: usize,
    pub height: usize,
    pub width: usize,
    /// With one channel it makes no difference.
    pub order: ChannelOrder,
}

impl PictureShape {
    /// A picture of one channel.
    pub fn grey(height: usize, width: usize) -> Self {
        Self {
            channels: 1,
            height,
            width,
            order: ChannelOrder::First,
        }
    }

    /// The length of a row.
    pub fn values(self) -> usize {
        self.channels
            .saturating_mul(self.height)
            .saturating_mul(self.width)
    }

    /// The channel of each column of a row.
    pub fn column_channels(self) -> impl Iterator<Item = usize> {
        let stride = self.column(1, [0, 0]);
        (0..self.values()).map(move |column| column / stride % self.channels)
    }

    /// One piece: the picture as seen from so many pixels `down` and `across`, with its edges repeated.
    pub(crate) fn shifted(self, [down, across]: [isize; 2]) -> Cut {
        let mut sources = vec![0; self.values()];
        for channel in 0..self.channels {
            for [line, place] in grid(self.height, self.width) {
                let seen = [
                    line.saturating_add_signed(down).min(self.height - 1),
                    place.saturating_add_signed(across).min(self.width - 1),
                ];
                sources[self.column(channel, [line, place])] = self.column(channel, seen);
            }
        }
        Cut::new(vec![0], sources, self.values())
    }

    fn column(self, channel: usize, [line, place]: [usize; 2]) -> usize {
        let pixel = line * self.width + place;
        match self.order {
            ChannelOrder::First => channel * self.height * self.width + pixel,
            ChannelOrder::Last => pixel * self.channels + channel,
        }
    }
}

impl fmt::Display for PictureShape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { height, width, .. } = self;
        match (self.channels, self.order) {
            (1, _) => write!(formatter, "{height} × {width}"),
            (channels, ChannelOrder::First) => write!(formatter, "{channels} × {height} × {width}"),
            (channels, ChannelOrder::Last) => write!(formatter, "{height} × {width} × {channels}"),
        }
    }
}

/// How a layer's square filters move over its pictures: a pixel at a time and without padding. Their
/// outputs are pooled in square blocks that do not overlap, and those that fill no block are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Window {
    input: PictureShape,
    size: usize,
    pool: usize,
}

impl Window {
    /// Refuses filters that fill no block.
    pub(crate) fn new(input: PictureShape, size: usize, pool: usize) -> Result<Self> {
        require_some("the number of channels", input.channels)?;
        require_some("a filter's size", size)?;
        require_some("a pooling block's size", pool)?;
        require(
            size.saturating_add(pool - 1) <= input.height.min(input.width),
            "a filter and its pooling block",
            "no larger than the picture that they get",
            format_args!("{size} and {pool} for {} × {}", input.height, input.width),
        )?;
        let values = input.values().saturating_mul(size).saturating_mul(size);
        require(
            values <= MOST_VALUES,
            "the values in all of a picture's patches",
            "at most 2^27",
            values,
        )?;
        Ok(Self { input, size, pool })
    }

    /// The pictures that the layer takes.
    pub fn input(self) -> PictureShape {
        self.input
    }

    /// The side of a filter.
    pub fn size(self) -> usize {
        self.size
    }

    /// The side of a pooling block.
    pub fn pool(self) -> usize {
        self.pool
    }

    /// The pictures that so many `filters` give, once they are pooled.
    pub fn output(self, filters: usize) -> PictureShape {
        let pooled = |side| (side + 1 - self.size) / self.pool;
        PictureShape {
            channels: filters,
            ..PictureShape::grey(pooled(self.input.height), pooled(self.input.width))
        }
    }

    /// The values that one filter has.
    pub(crate) fn patch(self) -> usize {
        self.input.channels * self.size * self.size
    }

    /// About as many values as the work of so many `filters` on one picture holds at a time.
    pub fn widest_row(self, filters: usize) -> usize {
        let places = self.output(1).values() * self.pool * self.pool;
        // The kernels pad a row to 64 values.
        places.saturating_mul(self.patch().max(filters).max(64))
    }

    pub(crate) fn cuts(self, filters: usize) -> Cuts {
        let Self { input, size, pool } = self;
        let output = self.output(filters);
        let starts = grid(output.height, output.width).flat_map(|[line, place]| {
            grid(pool, pool).map(move |[down, across]| {
                input.column(0, [line * pool + down, place * pool + across])
            })
        });
        let offsets = (0..input.channels)
            .flat_map(|channel| grid(size, size).map(move |pixel| input.column(channel, pixel)));
        let blocks = 0..output.height * output.width;
        let channels = (0..filters).map(|channel| output.column(channel, [0, 0]));
        Cuts {
            patches: Cut::new(starts.collect(), offsets.collect(), input.values()),
            pooled: Cut::new(blocks.collect(), channels.collect(), output.values()),
            block: pool * pool,
            at_once: (CACHED_VALUES / self.widest_row(filters)).max(1),
        }
    }
}

/// A [`Window`] in the form that the primitives take.
#[derive(Clone)]
pub(crate) struct Cuts {
    /// Of the layer's inputs: a piece for each place of the filters.
    pub(crate) patches: Cut,
    /// Of its outputs: a piece for each block.
    pub(crate) pooled: Cut,
    /// The places in a block.
    pub(crate) block: usize,
    /// The pictures that a core should work on at a time.
    pub(crate) at_once: usize,
}

fn grid(height: usize, width: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..height).flat_map(move |line| (0..width).map(move |place| [line, place]))
}
