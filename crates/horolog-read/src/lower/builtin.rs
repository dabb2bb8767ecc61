//! UPPAAL's built-in constants, types and functions. A declaration of the same name hides them.

use std::f64::consts;
use std::sync::LazyLock;

use horolog_model::{Diagnostic, Expr, RealOp, Span, UnaryOp};

use super::call::check_arity;
use super::types::Qualified;
use super::{Lowerer, Symbol, Type, Value, fold};
use crate::syntax::tree::{Junction, Name, Node};
use crate::{Result, spelling};

pub(super) fn symbol(name: &str) -> Option<&'static Symbol> {
    static SYMBOLS: LazyLock<Vec<(&str, Symbol)>> = LazyLock::new(|| {
        let integer = |value: i32| Symbol::Constant(Type::INT32, value.into());
        let real = |value: f64| Symbol::Constant(Type::Real, value.to_bits() as i64);
        let range = |min: i32, max: i32| {
            let ty = Type::Integer(Some((min, max)));
            Symbol::Type(Qualified { ty, constant: false, meta: false })
        };
        vec![
            ("INT8_MIN", integer(i8::MIN.into())),
            ("INT8_MAX", integer(i8::MAX.into())),
            ("UINT8_MAX", integer(u8::MAX.into())),
            ("INT16_MIN", integer(i16::MIN.into())),
            ("INT16_MAX", integer(i16::MAX.into())),
            ("UINT16_MAX", integer(u16::MAX.into())),
            ("INT32_MIN", integer(i32::MIN)),
            ("INT32_MAX", integer(i32::MAX)),
            ("int8_t", range(i8::MIN.into(), i8::MAX.into())),
            ("uint8_t", range(0, u8::MAX.into())),
            ("int16_t", range(i16::MIN.into(), i16::MAX.into())),
            ("uint16_t", range(0, u16::MAX.into())),
            ("int32_t", range(i32::MIN, i32::MAX)),
            ("FLT_MIN", real(f32::MIN_POSITIVE.into())),
            ("FLT_MAX", real(f32::MAX.into())),
            ("DBL_MIN", real(f64::MIN_POSITIVE)),
            ("DBL_MAX", real(f64::MAX)),
            ("M_PI", real(consts::PI)),
            ("M_PI_2", real(consts::FRAC_PI_2)),
            ("M_PI_4", real(consts::FRAC_PI_4)),
            ("M_E", real(consts::E)),
            ("M_LOG2E", real(consts::LOG2_E)),
            ("M_LOG10E", real(consts::LOG10_E)),
            ("M_LN2", real(consts::LN_2)),
            ("M_LN10", real(consts::LN_10)),
            ("M_1_PI", real(consts::FRAC_1_PI)),
            ("M_2_PI", real(consts::FRAC_2_PI)),
            ("M_2_SQRTPI", real(consts::FRAC_2_SQRT_PI)),
            ("M_SQRT2", real(consts::SQRT_2)),
            ("M_SQRT1_2", real(consts::FRAC_1_SQRT_2)),
        ]
    });
    SYMBOLS.iter().find(|(known, _)| *known == name).map(|(_, symbol)| symbol)
}

/// A function of doubles, and the type of its result.
fn mathematical(name: &str) -> Option<(RealOp, Type)> {
    let unary = |function| (RealOp::Unary(function), Type::Real);
    let binary = |function| (RealOp::Binary(function), Type::Real);
    let test = |function| (RealOp::Unary(function), Type::Boolean);
    Some(match name {
        "fabs" => unary(libm::fabs),
        "exp" => unary(libm::exp),
        "exp2" => unary(libm::exp2),
        "expm1" => unary(libm::expm1),
        "ln" => unary(libm::log),
        "log" | "log10" => unary(libm::log10),
        "log2" => unary(libm::log2),
        "log1p" => unary(libm::log1p),
        "sqrt" => unary(libm::sqrt),
        "cbrt" => unary(libm::cbrt),
        "sin" => unary(libm::sin),
        "cos" => unary(libm::cos),
        "tan" => unary(libm::tan),
        "asin" => unary(libm::asin),
        "acos" => unary(libm::acos),
        "atan" => unary(libm::atan),
        "sinh" => unary(libm::sinh),
        "cosh" => unary(libm::cosh),
        "tanh" => unary(libm::tanh),
        "asinh" => unary(libm::asinh),
        "acosh" => unary(libm::acosh),
        "atanh" => unary(libm::atanh),
        "erf" => unary(libm::erf),
        "erfc" => unary(libm::erfc),
        "tgamma" => unary(libm::tgamma),
        "lgamma" => unary(libm::lgamma),
        "ceil" => unary(libm::ceil),
        "floor" => unary(libm::floor),
        "trunc" => unary(libm::trunc),
        "round" => unary(libm::round),
        "logb" => {
            unary(|a| if a == 0.0 || !a.is_finite() { a.abs().ln() } else { libm::ilogb(a).into() })
        }
        "fmod" => binary(libm::fmod),
        "fmax" => binary(libm::fmax),
        "fmin" => binary(libm::fmin),
        "fdim" => binary(libm::fdim),
        "pow" => binary(libm::pow),
        "hypot" => binary(libm::hypot),
        "atan2" => binary(libm::atan2),
        "ldexp" => binary(|a, b| libm::ldexp(a, b as i32)),
        "nextafter" => binary(libm::nextafter),
        "copysign" => binary(libm::copysign),
        "fma" => (RealOp::MultiplyAdd, Type::Real),
        "fint" => (RealOp::Unary(libm::trunc), Type::INT),
        "ilogb" => (RealOp::Unary(|a| libm::ilogb(a).into()), Type::INT),
        "isfinite" => test(|a| a.is_finite().into()),
        "isinf" => test(|a| a.is_infinite().into()),
        "isnan" | "isunordered" => test(|a| a.is_nan().into()),
        "isnormal" => test(|a| a.is_normal().into()),
        "signbit" => test(|a| a.is_sign_negative().into()),
        _ => return None,
    })
}

fn random_arity(name: &str) -> Option<usize> {
    match name {
        "random" | "random_poisson" => Some(1),
        "normal" | "random_normal" | "random_arcsine" | "random_beta" => Some(2),
        "random_gamma" | "random_weibull" => Some(2),
        "random_tri" => Some(3),
        _ => None,
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// The call, if `name` is a built-in function.
    pub(super) fn builtin_call(
        &mut self,
        name: Name<'a>,
        arguments: &[Node<'a>],
        span: Span,
    ) -> Result<Option<Value>> {
        let (ty, expr) = if let Some((op, ty)) = mathematical(name.text) {
            let arity = match op {
                RealOp::MultiplyAdd => 3,
                RealOp::Binary(_) => 2,
                _ => 1,
            };
            let result = fold::real(op, self.real_arguments(name, arity, arguments)?, span);
            match ty {
                Type::Real => (ty, result),
                _ => (ty, fold::real(RealOp::Truncate, vec![result], span)),
            }
        } else if let Some(arity) = random_arity(name.text) {
            let mut parts = self.real_arguments(name, arity, arguments)?;
            parts.push(self.beyond_symbolic(span, "random numbers need statistical checking")?);
            (Type::Real, Expr::Sequence(parts))
        } else {
            match name.text {
                "abs" => {
                    check_arity(name, 1, arguments.len())?;
                    let operand = self.value(&arguments[0])?;
                    (Type::INT, fold::unary(UnaryOp::Abs, self.integer(operand)?, span))
                }
                "fpclassify" => {
                    (Type::INT, self.beyond_symbolic(span, "`fpclassify` depends on the platform")?)
                }
                "exit" | "numOf" => return self.dynamic(span).map(Some),
                "enabled" if self.symbols.transitions.is_some() => {
                    (Type::Boolean, self.enabled(arguments, span)?)
                }
                _ => return Ok(None),
            }
        };
        Ok(Some(Value::new(ty, expr, span)))
    }

    fn real_arguments(
        &mut self,
        name: Name,
        arity: usize,
        nodes: &[Node<'a>],
    ) -> Result<Vec<Expr>> {
        check_arity(name, arity, nodes.len())?;
        nodes.iter().map(|node| self.value(node).and_then(|value| self.real(value))).collect()
    }

    /// Whether one of these transitions of a net can fire.
    fn enabled(&mut self, arguments: &[Node<'a>], span: Span) -> Result<Expr> {
        let mut cases = Vec::new();
        for argument in arguments {
            let Some(text) = super::place::dotted(argument) else {
                return Err(Diagnostic::new(argument.span, "expected the id of a transition"));
            };
            let transitions = self.symbols.transitions.iter().flatten();
            let edge = self.symbols.transitions.as_ref().and_then(|all| all.get(&*text));
            let edge = edge.ok_or_else(|| {
                let name = Name { text: &text, span: argument.span };
                spelling::unknown(name, "is not a transition", transitions.map(|(id, _)| &**id))
            })?;
            let mut needs = Vec::new();
            for part in &self.network.processes[0].edges[edge.index()].guard {
                part.for_each_expr(&mut |need| needs.push(need.clone()));
            }
            self.spend(3 * needs.len(), span)?;
            cases.push(Junction::And.of(needs));
        }
        if cases.is_empty() {
            return Err(Diagnostic::new(span, "`enabled` needs a transition"));
        }
        Ok(Junction::Or.of(cases))
    }
}
