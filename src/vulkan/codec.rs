//! Plain data as bytes, between the layer and its parent. Both compile this file.
//!
//! The layer is built by a cargo of its own, where serde's macros would take longer than all the rest.

pub trait Codec: Sized {
    fn put(&self, out: &mut Vec<u8>);
    /// Takes no more memory than `bytes` can fill, whatever lengths they claim.
    fn take(bytes: &mut &[u8]) -> Option<Self>;

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        bytes
    }

    fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        Self::take(&mut bytes).filter(|_| bytes.is_empty())
    }
}

/// Defines structs that are a [`Codec`] of their fields.
macro_rules! encoded {
    ($($(#[$attribute:meta])* pub struct $name:ident {
        $($(#[$of_field:meta])* pub $field:ident: $ty:ty,)*
    })*) => {$(
        $(#[$attribute])*
        pub struct $name {
            $($(#[$of_field])* pub $field: $ty,)*
        }

        impl $crate::vulkan::codec::Codec for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::vulkan::codec::Codec::put(&self.$field, out);)*
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::vulkan::codec::Codec::take(bytes)?,)* })
            }
        }
    )*};
}
pub(crate) use encoded;

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Codec for $ty {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_ne_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self::from_ne_bytes(bytes.split_off(..size_of::<Self>())?.try_into().ok()?))
            }
        }
    )*};
}
numbers!(u8, u32, i32, u64, usize, f32);

impl Codec for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..usize::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<T: Codec, const N: usize> Codec for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..N).map(|_| T::take(bytes)).collect::<Option<Vec<T>>>()?.try_into().ok()
    }
}

impl Codec for String {
    fn put(&self, out: &mut Vec<u8>) {
        self.len().put(out);
        out.extend(self.bytes());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::take(bytes)?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::Codec;

    #[test]
    fn a_value_comes_back_whole_and_a_false_length_or_a_cut_gives_none() {
        let value = vec![Some(["é".to_owned(), String::new()]), None];
        let bytes = value.to_bytes();
        assert_eq!(Codec::from_bytes(&bytes), Some(value));
        assert_eq!(Vec::<Option<[String; 2]>>::from_bytes(&bytes[..bytes.len() - 1]), None);
        assert_eq!(Vec::<u64>::from_bytes(&[0xff; 16]), None);
    }
}
