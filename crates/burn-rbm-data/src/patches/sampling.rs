//! The settings that say which patches are taken.

/// What to do about a picture that is unreadable, too small, too large or flat.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadPictures {
    /// Fail with [`Error::Pictures`](crate::Error::Pictures), which holds them all.
    #[default]
    Refuse,
    /// Go on as if it were not there, and list it in [`Patches::skipped`](super::Patches::skipped).
    Skip,
}

/// How many patches to take, and where. They are shared evenly among the pictures, at random
/// positions, and come out in a random order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sampling {
    pub(super) count: usize,
    pub(super) seed: u64,
    pub(super) bad_pictures: BadPictures,
}

impl Sampling {
    /// `count` patches in all, with the seed 0.
    pub fn new(count: usize) -> Self {
        Self {
            count,
            seed: 0,
            bad_pictures: BadPictures::default(),
        }
    }

    /// Chooses the positions and the order.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Says what to do about bad pictures.
    pub fn with_bad_pictures(self, bad_pictures: BadPictures) -> Self {
        Self {
            bad_pictures,
            ..self
        }
    }

    /// The patches that fall to one of the pictures. Any remainder is spread over the whole list.
    pub(super) fn share(self, picture: usize, pictures: usize) -> usize {
        let before = |picture: usize| self.count as u128 * picture as u128 / pictures as u128;
        (before(picture + 1) - before(picture)) as usize
    }
}
