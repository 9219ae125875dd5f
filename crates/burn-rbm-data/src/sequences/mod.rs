//! Aligned sequences of proteins, RNA or DNA.
//!
//! [`read`](crate::read()) takes FASTA, A2M and A3M. Each site becomes a categorical column whose
//! levels are the whole [`Alphabet`], and each sequence's name becomes its row's ID.
//!
//! ```
//! use burn_rbm_data::sequences::Alphabet;
//! use burn_rbm_data::{ReadOptions, read_bytes};
//!
//! let family = read_bytes("rna.fasta", b">one\nGAU-\n>two\nGCUA\n", &ReadOptions::default())?;
//! assert_eq!(family.alphabet(), Some(Alphabet::Rna));
//! assert_eq!(family.matrix().to_vec(), [2.0, 0.0, 3.0, 4.0, 2.0, 1.0, 3.0, 0.0]);
//! # Ok::<(), burn_rbm_data::Error>(())
//! ```

mod alignment;
mod alphabet;
mod layout;
mod record;
mod variant;
mod writer;

pub(crate) use alignment::Alignment;
pub use alignment::{Residue, Sequence};
pub use alphabet::Alphabet;
pub(crate) use alphabet::Symbol;
pub(crate) use record::{is_comment, records};
pub use variant::{Substitution, substitutions};
pub use writer::{EXTENSIONS, FastaWriter, is_fasta};
