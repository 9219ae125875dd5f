//! The instruction sets, and the choice among them at run time.

use bytemuck::Pod;
use pulp::Simd;

use crate::line::{Line, WIDTH};
use crate::transpose;

/// An instruction set that this machine has.
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Kind);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Portable(pulp::Scalar),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    /// NEON's and AVX-512's vector widths in software, to test their blocking on any machine.
    #[cfg(test)]
    Emulated128(pulp::Scalar128b),
    #[cfg(test)]
    Emulated512(pulp::Scalar512b),
}

impl Isa {
    /// Every instruction set that this machine has, the fastest last.
    pub fn available() -> Vec<Self> {
        let kinds = [
            Some(Kind::Portable(pulp::Scalar)),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Kind::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Kind::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Kind::Neon),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The fastest instruction set that this machine has.
    pub fn best() -> Self {
        (Self::available().pop()).unwrap_or(Self(Kind::Portable(pulp::Scalar)))
    }

    /// Its usual name, such as `AVX2`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Kind::Neon(_) => "NEON",
            #[cfg(test)]
            Kind::Emulated128(_) | Kind::Emulated512(_) => "emulated",
        }
    }
}

/// Compiles `$body` once for each instruction set and runs the one for `$isa`. Only code that is
/// inlined into the body gets the wider instructions, hence `#[inline(always)]` on the kernels.
macro_rules! with_simd {
    ($isa:expr, |$simd:ident| $body:expr) => {{
        use $crate::isa::Kind;
        match $isa.0 {
            Kind::Portable($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2($simd) => $simd.vectorize($crate::isa::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512($simd) => $simd.vectorize($crate::isa::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon($simd) => $simd.vectorize($crate::isa::once(
                #[inline(always)]
                || $body,
            )),
            #[cfg(test)]
            Kind::Emulated128($simd) => $body,
            #[cfg(test)]
            Kind::Emulated512($simd) => $body,
        }
    }};
}
pub(crate) use with_simd;

/// Makes a closure `FnOnce` and nothing more. Any other kind is called through a shim that need
/// not be inlined, and then each intrinsic in it becomes a call: several times slower.
#[inline(always)]
pub(crate) fn once<R, F: FnOnce() -> R>(closure: F) -> F {
    closure
}

/// What the kernels need of an instruction set beyond pulp's arithmetic.
pub(crate) trait Target: Simd {
    /// A [`Line`] as vectors.
    type Vectors: Pod + AsRef<[Self::f32s]> + AsMut<[Self::f32s]>;
    /// Vectors of a row that the dense kernel holds in registers, six rows at a time.
    const STRIP: usize;
    /// Of every 64 coefficients, how many must be nonzero for the dense kernel to be faster.
    const DENSE_FROM: usize;

    /// `a * b + c`, fused where the hardware does it.
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    /// Writes the transpose of eight rows into columns `first..first + 8` of `out`.
    #[inline(always)]
    fn transpose(self, rows: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
        transpose::portable(rows, out, first);
    }
}

impl Target for pulp::Scalar {
    type Vectors = [f32; 64];
    const STRIP: usize = 8;
    const DENSE_FROM: usize = 56;

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }
}

#[cfg(target_arch = "x86_64")]
impl Target for pulp::x86::V3 {
    type Vectors = [Self::f32s; 8];
    const STRIP: usize = 2;
    const DENSE_FROM: usize = 48;

    #[inline(always)]
    fn transpose(self, rows: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
        transpose::avx(self, rows, out, first);
    }
}

#[cfg(target_arch = "x86_64")]
impl Target for pulp::x86::V4 {
    type Vectors = [Self::f32s; 4];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 32;

    #[inline(always)]
    fn transpose(self, rows: &[Line; 8], out: &mut [Line; WIDTH], first: usize) {
        transpose::avx(*self, rows, out, first);
    }
}

#[cfg(target_arch = "aarch64")]
impl Target for pulp::aarch64::Neon {
    type Vectors = [Self::f32s; 16];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 40;
}

#[cfg(test)]
impl Target for pulp::Scalar128b {
    type Vectors = [Self::f32s; 16];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 40;
}

#[cfg(test)]
impl Target for pulp::Scalar512b {
    type Vectors = [Self::f32s; 4];
    const STRIP: usize = 4;
    const DENSE_FROM: usize = 32;
}
