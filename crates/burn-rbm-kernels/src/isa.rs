//! The instruction sets, and the choice among them at run time.

use std::sync::LazyLock;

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
        static BEST: LazyLock<Option<Isa>> = LazyLock::new(|| Isa::available().pop());
        BEST.unwrap_or(Self(Kind::Portable(pulp::Scalar)))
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

#[cfg(all(test, target_arch = "aarch64"))]
#[test]
fn arm_has_neon() {
    assert_eq!(Isa::best().name(), "NEON");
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
