"""The runs of the comparison."""

from dataclasses import dataclass

RING = "ring:8:4"

# The paper's rate, batch and 10,000 steps, with nothing that it does not mention.
LITERAL = (
    "--learning-rate 0.1 --schedule constant --momentum 0 --batch-size 256 --epochs 127 "
    "--regularizer group-weight=0.5 --warm-up group-weight=0"
)
LITERAL_NTOSGRBM = f"--preset chen-ntosgrbm {LITERAL} --regularizer group-sparsity=0.1"
LITERAL_TOSGRBM = f"--preset chen-tosgrbm {LITERAL} --regularizer group-sparsity=0 --regularizer topographic=0.1"


@dataclass(frozen=True)
class Scheme:
    name: str
    title: str
    flags: str


# Groups that no penalty uses only say how to measure.
NONE = Scheme("none", "No penalty", f"--preset chen-srbm --regularizer mean-activation=0 --groups {RING}")
SRBM = Scheme("srbm", "SRBM", f"--preset chen-srbm --groups {RING}")
SGRBM = Scheme("sgrbm", "SGRBM", "--preset chen-sgrbm")
NTOSGRBM = Scheme("ntosgrbm", "NTOSGRBM", "--preset chen-ntosgrbm")
TOSGRBM = Scheme("tosgrbm", "TOSGRBM", "--preset chen-tosgrbm")
NO_TOF = Scheme("no-tof", "TOSGRBM without TOF", "--preset chen-tosgrbm --regularizer topographic=0")
TWO_PENALTIES = Scheme(
    "two-penalties",
    "Two-penalty TOSGRBM",
    "--preset chen-tosgrbm --regularizer group-sparsity=0 --regularizer group-weight=0.01 --regularizer topographic=50",
)

MODELS = (SRBM, SGRBM, NTOSGRBM, TOSGRBM)
TRAINABLE = (NONE, *MODELS, NO_TOF, TWO_PENALTIES)
ALL = (
    *TRAINABLE,
    Scheme("literal-ntosgrbm", "Literal NTOSGRBM", f"{LITERAL_NTOSGRBM} --hidden-bias 0"),
    Scheme("literal-tosgrbm", "Literal TOSGRBM", f"{LITERAL_TOSGRBM} --hidden-bias 0"),
    Scheme("literal-ntosgrbm-biased", "Literal NTOSGRBM, bias −4", f"{LITERAL_NTOSGRBM} --hidden-bias -4"),
    Scheme("literal-tosgrbm-biased", "Literal TOSGRBM, bias −4", f"{LITERAL_TOSGRBM} --hidden-bias -4"),
)
