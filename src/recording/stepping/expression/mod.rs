//! The expressions of conditions and watches: names and their parts, numbers, and the operators that all shading
//! languages share.

mod parse;

use super::place::{Content, Place};
use super::scopes::{Scope, View};
use crate::Result;
use crate::diagnostic::error;
use crate::format::{Number, Scalar};
use crate::passes::place_name::{COMPONENTS, swizzle};
use crate::passes::record::program::Shape;
use crate::recording::shown::Shown;
pub use parse::{Expression, parse};

pub enum Value {
    Place(Place),
    /// Several components of a vector.
    Swizzle(Vec<Place>),
    Computed(Operand),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Bool(bool),
    /// It wraps around as its type does. A literal with no suffix has none, and takes the other operand's.
    Integer(i128, Option<Scalar>),
    /// One that `is_single` makes the other operand a float too, so that `x == 0.1` means what it does in a shader.
    Real {
        value: f64,
        is_single: bool,
    },
}

impl Operand {
    pub fn shown(self) -> Shown {
        match self {
            Self::Bool(holds) => Shown::Bool(holds),
            Self::Integer(value, _) => {
                let exact = i64::try_from(value).map(Number::Int).or(u64::try_from(value).map(Number::Uint));
                Shown::Number(exact.unwrap_or(Number::Double(value as f64)))
            }
            Self::Real { value, is_single: true } => Shown::Number(Number::Float(value as f32)),
            Self::Real { value, is_single: false } => Shown::Number(Number::Double(value)),
        }
    }

    fn to_f64(self) -> f64 {
        match self {
            Self::Bool(holds) => u8::from(holds).into(),
            Self::Integer(value, _) => value as f64,
            Self::Real { value, .. } => value,
        }
    }

    fn integer_type(self) -> Option<Scalar> {
        if let Self::Integer(_, ty) = self { ty } else { None }
    }

    fn to_integer(self) -> Option<i128> {
        match self {
            Self::Bool(holds) => Some(holds.into()),
            Self::Integer(value, _) => Some(value),
            Self::Real { .. } => None,
        }
    }
}

impl View<'_> {
    pub fn holds(&self, condition: &Expression) -> Result<bool> {
        Ok(self.operand(condition)?.to_f64() != 0.0)
    }

    pub fn evaluate(&self, expression: &Expression) -> Result<Value> {
        Ok(match expression {
            Expression::Literal(operand) => Value::Computed(*operand),
            Expression::Name(name) => Value::Place(self.look_up(name).ok_or_else(|| {
                let names =
                    Scope::ALL.into_iter().flat_map(|scope| self.names(scope)).map(|named| named.name);
                error!(Usage, "nothing is named `{name}` here").suggest(name, names)
            })?),
            Expression::Member(whole, name) => self.member(self.place(whole)?, name)?,
            Expression::Element(whole, index) => {
                Value::Place(self.element(self.place(whole)?, self.operand(index)?)?)
            }
            Expression::Call(name, argument) => Value::Computed(self.call(name, argument)?),
            Expression::Unary(operator, operand) => Value::Computed(unary(operator, self.operand(operand)?)?),
            Expression::Choice(condition, then, otherwise) => {
                self.evaluate(if self.holds(condition)? { then } else { otherwise })?
            }
            Expression::Binary("&&", a, b) => {
                Value::Computed(Operand::Bool(self.holds(a)? && self.holds(b)?))
            }
            Expression::Binary("||", a, b) => {
                Value::Computed(Operand::Bool(self.holds(a)? || self.holds(b)?))
            }
            Expression::Binary(operator, a, b) => {
                Value::Computed(binary(operator, self.operand(a)?, self.operand(b)?)?)
            }
        })
    }

    /// For a part of it to be taken. A buffer reference stands for what it points at.
    fn place(&self, expression: &Expression) -> Result<Place> {
        match self.evaluate(expression)? {
            Value::Place(place) => Ok(self.moment.target(place).unwrap_or(place)),
            _ => Err(error!(Usage, "only a variable has members and elements")),
        }
    }

    fn member(&self, whole: Place, name: &str) -> Result<Value> {
        let program = self.moment.program();
        let (indices, names): (Option<Vec<u32>>, Vec<&str>) = match &program.ty(whole.ty).shape {
            Shape::Struct(members) => {
                let names = Vec::from_iter(members.iter().map(|member| member.name.as_str()));
                (names.iter().position(|own| *own == name).map(|index| vec![index as u32]), names)
            }
            &Shape::Array { is_vector: true, length, .. } => {
                let indices = swizzle(name).filter(|all| all.iter().all(|&own| own < length));
                (indices, COMPONENTS.into_iter().take(length as usize).collect())
            }
            _ => return Err(error!(Usage, "`.{name}` follows something that has no members")),
        };
        let indices =
            indices.ok_or_else(|| error!(Usage, "there is no member `{name}`").suggest(name, names))?;
        let parts = Vec::from_iter(indices.into_iter().filter_map(|index| whole.part(program, index.into())));
        Ok(if let [only] = parts[..] { Value::Place(only) } else { Value::Swizzle(parts) })
    }

    fn element(&self, whole: Place, index: Operand) -> Result<Place> {
        let program = self.moment.program();
        let Shape::Array { .. } = program.ty(whole.ty).shape else {
            return Err(error!(Usage, "an index follows something that has no elements"));
        };
        let (index, length) = (
            index.to_integer().ok_or_else(|| error!(Usage, "an index must be an integer"))?,
            self.moment.length(whole),
        );
        let part = u64::try_from(index)
            .ok()
            .filter(|&index| index < length)
            .and_then(|index| whole.part(program, index));
        part.ok_or_else(|| error!(Usage, "the index {index} is outside the length {length}"))
    }

    fn operand(&self, expression: &Expression) -> Result<Operand> {
        match self.operands(expression)?[..] {
            [only] => Ok(only),
            _ => Err(error!(Usage, "only single numbers can be computed with")
                .help("name a component or an element")),
        }
    }

    /// Of a scalar, or of each component of a vector.
    fn operands(&self, expression: &Expression) -> Result<Vec<Operand>> {
        let program = self.moment.program();
        let places = match self.evaluate(expression)? {
            Value::Computed(operand) => return Ok(vec![operand]),
            Value::Swizzle(places) => places,
            Value::Place(place) => match program.ty(place.ty).shape {
                Shape::Array { is_vector: true, length, .. } => {
                    (0..length).filter_map(|index| place.part(program, index.into())).collect()
                }
                _ => vec![place],
            },
        };
        places.into_iter().map(|place| self.scalar(place)).collect()
    }

    fn scalar(&self, place: Place) -> Result<Operand> {
        let Shape::Scalar(scalar) = self.moment.program().ty(place.ty).shape else {
            return Err(
                error!(Usage, "only single numbers can be computed with").help("name a member or an element")
            );
        };
        let bits = match self.moment.content(place, 0) {
            Content::Bits(bits, _) => bits,
            Content::Unset => return Err(error!(Usage, "it uses a variable that is not set yet")),
            Content::Unknown => return Err(error!(Usage, "it uses a value that is not known")),
        };
        Ok(match Shown::of_scalar(scalar, Some(bits)) {
            Shown::Bool(holds) => Operand::Bool(holds),
            Shown::Number(Number::Int(value)) => Operand::Integer(value.into(), Some(scalar)),
            Shown::Number(Number::Float(value)) => Operand::Real { value: value.into(), is_single: true },
            Shown::Number(Number::Double(value)) => Operand::Real { value, is_single: false },
            _ => Operand::Integer(scalar.truncate(bits).into(), Some(scalar)),
        })
    }

    /// A test of a vector holds if it does of any component.
    fn call(&self, name: &str, argument: &Expression) -> Result<Operand> {
        let any = |test: fn(f64) -> bool| {
            Ok(Operand::Bool(self.operands(argument)?.into_iter().any(|one| test(one.to_f64()))))
        };
        match name {
            "isnan" => any(f64::is_nan),
            "isinf" => any(f64::is_infinite),
            "abs" => self
                .operand(argument)
                .and_then(|own| if own.to_f64() < 0.0 { unary("-", own) } else { Ok(own) }),
            _ => Err(error!(Usage, "`{name}` cannot be called here").help("only abs, isnan and isinf can")),
        }
    }
}

fn unary(operator: &str, operand: Operand) -> Result<Operand> {
    match (operator, operand) {
        ("!", _) => Ok(Operand::Bool(operand.to_f64() == 0.0)),
        ("~", _) => binary("^", Operand::Integer(-1, None), operand),
        (_, Operand::Real { value, is_single }) => Ok(Operand::Real { value: -value, is_single }),
        _ => binary("-", Operand::Integer(0, None), operand),
    }
}

fn binary(operator: &str, a: Operand, b: Operand) -> Result<Operand> {
    if let Some((left, right)) = a.to_integer().zip(b.to_integer()) {
        // A shift has its first operand's type. Otherwise the wider one wins, and of two as wide the unsigned one.
        let is_a_shift = matches!(operator, "<<" | ">>");
        let types = a.integer_type().into_iter().chain(b.integer_type().filter(|_| !is_a_shift));
        let ty = types.max_by_key(|own| (own.bits(), !own.is_signed()));
        let (left, right) = (wrapped(left, ty), if is_a_shift { right } else { wrapped(right, ty) });
        let computed = || Ok(Operand::Integer(wrapped(of_integers(operator, left, right)?, ty), ty));
        return compare(operator, left, right).map_or_else(computed, Ok);
    }
    let is_single = [a, b].iter().any(|own| matches!(own, Operand::Real { is_single: true, .. }));
    let rounded = |value: f64| if is_single { (value as f32).into() } else { value };
    let (a, b) = (rounded(a.to_f64()), rounded(b.to_f64()));
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return compare(operator, a, b).ok_or_else(|| error!(Usage, "`{operator}` is for integers")),
    };
    Ok(Operand::Real { value: rounded(value), is_single })
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Operand> {
    Some(Operand::Bool(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return None,
    }))
}

fn wrapped(value: i128, ty: Option<Scalar>) -> i128 {
    let Some(ty) = ty else { return value };
    let spare = i128::BITS - ty.bits();
    if ty.is_signed() { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 }
}

fn of_integers(operator: &str, a: i128, b: i128) -> Result<i128> {
    let shift = u32::try_from(b).ok().filter(|&bits| bits < u64::BITS);
    let value = match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => Some(a.wrapping_mul(b)),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        "<<" => shift.map(|bits| a << bits),
        _ => shift.map(|bits| a >> bits),
    };
    value.ok_or_else(|| error!(Usage, "{a} {operator} {b} has no value"))
}
