//! A link between the threads of one process.

use std::io;
use std::iter::zip;
use std::sync::{Arc, Barrier, PoisonError, RwLock};

use super::Link;

pub(super) struct ThreadLink {
    rank: usize,
    board: Arc<Board>,
}

struct Board {
    /// What each rank has posted.
    posts: Vec<RwLock<Vec<u8>>>,
    barrier: Barrier,
}

impl ThreadLink {
    pub(super) fn all(ranks: usize) -> impl Iterator<Item = Self> {
        let board = Arc::new(Board {
            posts: (0..ranks).map(|_| RwLock::default()).collect(),
            barrier: Barrier::new(ranks),
        });
        (0..ranks).map(move |rank| Self {
            rank,
            board: board.clone(),
        })
    }

    /// Posts its `own` bytes, and then reads those of every rank.
    fn exchange(&self, own: &[u8], mut read: impl FnMut(&[u8])) {
        let Board { posts, barrier } = &*self.board;
        let post = &posts[self.rank];
        *post.write().unwrap_or_else(PoisonError::into_inner) = own.to_vec();
        barrier.wait();
        for post in posts {
            read(&post.read().unwrap_or_else(PoisonError::into_inner));
        }
        barrier.wait();
    }
}

impl Link for ThreadLink {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.board.posts.len()
    }

    fn gather(&self, own: &[u8], _: &[usize]) -> io::Result<Vec<u8>> {
        let mut all = Vec::new();
        self.exchange(own, |post| all.extend_from_slice(post));
        Ok(all)
    }

    fn sum(&self, values: &mut [f32]) -> io::Result<()> {
        let own = values.to_vec();
        values.fill(0.0);
        self.exchange(bytemuck::cast_slice(&own), |post| {
            for (sum, &bytes) in zip(&mut *values, post.as_chunks().0) {
                *sum += f32::from_ne_bytes(bytes);
            }
        });
        Ok(())
    }
}
