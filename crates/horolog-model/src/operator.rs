//! The operators, and their meaning on values.

/// Why an operator has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArithmeticError {
    /// The divisor is 0.
    #[error("division by zero")]
    DivisionByZero,
    /// The exact result is no 32-bit integer.
    #[error("the result does not fit in 32 bits")]
    Overflow,
    /// A shift count lies outside 0 to 31.
    #[error("a shift count must lie between 0 and 31")]
    ShiftCount,
    /// An integer is raised to a negative power.
    #[error("negative exponent")]
    NegativeExponent,
}

#[inline]
fn narrow(value: i64) -> Result<i64, ArithmeticError> {
    i32::try_from(value).map(i64::from).map_err(|_| ArithmeticError::Overflow)
}

/// An operator on one 32-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-a`
    Negate,
    /// 1 if `a` is 0, otherwise 0.
    Not,
    /// The absolute value.
    Abs,
}

impl UnaryOp {
    /// The result on `a`.
    #[inline]
    pub fn apply(self, a: i64) -> Result<i64, ArithmeticError> {
        match self {
            Self::Negate => narrow(-a),
            Self::Not => Ok((a == 0).into()),
            Self::Abs => narrow(a.abs()),
        }
    }
}

/// An operator on two 32-bit integers. Comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the plain operators are C's")]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards 0.
    Divide,
    /// Rounds down, and gives 0 for the divisor 0.
    DivideDown,
    /// Has the sign of the dividend.
    Remainder,
    Power,
    /// Drops the bits that leave the 32-bit word.
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    GreaterEqual,
    Greater,
}

impl BinaryOp {
    /// The result on `a` and `b`.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Result<i64, ArithmeticError> {
        match self {
            Self::Add => narrow(a + b),
            Self::Subtract => narrow(a - b),
            Self::Multiply => narrow(a * b),
            Self::Divide | Self::Remainder if b == 0 => Err(ArithmeticError::DivisionByZero),
            Self::Divide => narrow(a / b),
            Self::DivideDown if b == 0 => Ok(0),
            Self::DivideDown => narrow((a * b.signum()).div_euclid(b.abs())),
            Self::Remainder => Ok(a % b),
            Self::Power => {
                let exponent = u32::try_from(b).map_err(|_| ArithmeticError::NegativeExponent)?;
                a.checked_pow(exponent).ok_or(ArithmeticError::Overflow).and_then(narrow)
            }
            Self::ShiftLeft | Self::ShiftRight if !(0..32).contains(&b) => {
                Err(ArithmeticError::ShiftCount)
            }
            Self::ShiftLeft => Ok(((a as i32) << b).into()),
            Self::ShiftRight => Ok(a >> b),
            Self::BitAnd => Ok(a & b),
            Self::BitOr => Ok(a | b),
            Self::BitXor => Ok(a ^ b),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
            Self::Less => Ok((a < b).into()),
            Self::LessEqual => Ok((a <= b).into()),
            Self::Equal => Ok((a == b).into()),
            Self::NotEqual => Ok((a != b).into()),
            Self::GreaterEqual => Ok((a >= b).into()),
            Self::Greater => Ok((a > b).into()),
        }
    }

    /// Whether this is one of the six comparisons.
    pub fn is_comparison(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(self, Less | LessEqual | Equal | NotEqual | GreaterEqual | Greater)
    }
}

/// An operator that takes or gives the bits of an `f64`.
#[derive(Clone, Copy, Debug)]
pub enum RealOp {
    /// From an integer to a real.
    FromInteger,
    /// From a real to an integer, rounding towards 0.
    Truncate,
    /// A function of one real.
    Unary(fn(f64) -> f64),
    /// A function of two reals. Comparisons give 0.0 or 1.0.
    Binary(fn(f64, f64) -> f64),
    /// `a * b + c`, rounded once.
    MultiplyAdd,
}

impl RealOp {
    /// The result on `operands`, of which there are as many as the operator takes.
    pub fn apply(self, operands: &[i64]) -> Result<i64, ArithmeticError> {
        let real = |index: usize| f64::from_bits(operands[index] as u64);
        let result = match self {
            Self::FromInteger => operands[0] as f64,
            Self::Truncate if real(0).is_nan() => return Err(ArithmeticError::Overflow),
            Self::Truncate => return narrow(real(0) as i64),
            Self::Unary(function) => function(real(0)),
            Self::Binary(function) => function(real(0), real(1)),
            Self::MultiplyAdd => libm::fma(real(0), real(1), real(2)),
        };
        Ok(result.to_bits() as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::{ArithmeticError, BinaryOp};

    #[test]
    fn the_two_divisions_differ_on_negatives_and_zero() {
        assert_eq!(BinaryOp::Divide.apply(-3, 2), Ok(-1));
        assert_eq!(BinaryOp::DivideDown.apply(-3, 2), Ok(-2));
        assert_eq!(BinaryOp::DivideDown.apply(3, -2), Ok(-2));
        assert_eq!(BinaryOp::DivideDown.apply(-3, -2), Ok(1));
        assert_eq!(BinaryOp::DivideDown.apply(3, 0), Ok(0));
        assert_eq!(BinaryOp::Divide.apply(3, 0), Err(ArithmeticError::DivisionByZero));
    }

    #[test]
    fn results_beyond_32_bits_are_errors() {
        assert_eq!(BinaryOp::Add.apply(i32::MAX.into(), 1), Err(ArithmeticError::Overflow));
        assert_eq!(BinaryOp::Divide.apply(i32::MIN.into(), -1), Err(ArithmeticError::Overflow));
        assert_eq!(BinaryOp::Power.apply(2, 31), Err(ArithmeticError::Overflow));
    }
}
