use serde::{Serialize, Serializer};

/// Declares a struct whose fields are in wire order, and derives from that its decoder, its
/// encoder, its accessors in physical units and its listing by name.
///
/// Each field is `name: Type [size]`, where the size may use earlier fields, and
/// `[size, if condition]` makes an `Option` present or absent. An entry of a list names the
/// message's number in parentheses after its own name, to use it likewise.
///
/// A field is listed as it is, unless `=> accessor` follows, with one of:
///
/// - `(unit)`: the integer times the unit;
/// - `(unit, if sent)`: the same for an `Option`;
/// - `(unit, unless marker)`: the same, but `None` for the invalid marker;
/// - `{ Type = function }`: whatever the function makes of `&Self`.
macro_rules! layout {
    (
        $(#[$meta:meta])*
        pub struct $name:ident $(($number:ident))? {$(
            $(#[$doc:meta])*
            $field:ident: $type:ty [$size:expr $(, if $sent:expr)?] $(=> $view:ident $how:tt)?,
        )+}
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name {$(
            $(#[$doc])*
            #[doc = ""]
            #[doc = concat!("Sent as `[", stringify!($size $(, if $sent)?), "]`.")]
            $(#[doc = concat!("Read it with [`Self::", stringify!($view), "`].")])?
            pub $field: $type,
        )+}

        impl $name {
            $($(layout!(@accessor $field $view $how);)?)+
        }

        const _: () = {
            use serde::ser::{Serialize, SerializeMap, Serializer};
            use $crate::rtcm::EncodeError;
            use $crate::rtcm::codec::{Fields, Reader, Wire, Writer};

            impl Fields for $name {
                #[inline]
                fn read_fields(reader: &mut Reader) -> Self {
                    $(let $number = reader.number;)?
                    $(let $field = <$type>::read(reader, layout!(@size $size $(, $sent)?));)+
                    Self { $($field),+ }
                }

                fn write_fields(&self, writer: &mut Writer) -> Result<(), EncodeError> {
                    $(let $number = writer.number;)?
                    // By value, so that a size can name earlier fields just as when reading.
                    let Self { $($field),+ } = self.clone();
                    $($field.write(writer, stringify!($field), layout!(@size $size $(, $sent)?))?;)+
                    Ok(())
                }

                fn list_fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
                    $(layout!(@list self map $field $($view)?);)+
                    Ok(())
                }
            }

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let mut map = serializer.serialize_map(None)?;
                    self.list_fields(&mut map)?;
                    map.end()
                }
            }
        };
    };

    (@size $size:expr) => { $size };
    (@size $size:expr, $sent:expr) => { if $sent { $size } else { 0 } };

    (@list $self:ident $map:ident $field:ident) => {
        $map.serialize_entry(stringify!($field), &$self.$field)?
    };
    (@list $self:ident $map:ident $field:ident $view:ident) => {
        $map.serialize_entry(stringify!($view), &$self.$view())?
    };

    (@accessor $field:ident $view:ident ($unit:expr)) => {
        layout!(@accessor $field $view {
            f64 = |this: &Self| $crate::rtcm::codec::scaled(this.$field, $unit)
        });
    };
    (@accessor $field:ident $view:ident ($unit:expr, if sent)) => {
        layout!(@accessor $field $view {
            Option<f64> = |this: &Self| Some($crate::rtcm::codec::scaled(this.$field?, $unit))
        });
    };
    (@accessor $field:ident $view:ident ($unit:expr, unless $marker:expr)) => {
        layout!(@accessor $field $view {
            Option<f64> = |this: &Self| {
                let raw = $crate::rtcm::codec::valid(this.$field, $marker)?;
                Some($crate::rtcm::codec::scaled(raw, $unit))
            }
        });
    };
    (@accessor $field:ident $view:ident { $output:ty = $function:expr }) => {
        #[doc = concat!("What [`", stringify!($field), "`](field@Self::", stringify!($field), ") means.")]
        pub fn $view(&self) -> $output {
            let function: fn(&Self) -> $output = $function;
            function(self)
        }
    };
}
pub(in crate::rtcm) use layout;

/// `raw` times `unit`. Dividing by 10,000 gives the nearest double to a decimal value, where
/// multiplying by 0.0001 gives 1.2345000000000002.
#[inline]
pub(in crate::rtcm) fn scaled(raw: impl Into<i64>, unit: f64) -> f64 {
    let raw = raw.into() as f64;
    if unit < 1.0 { raw / (1.0 / unit) } else { raw * unit }
}

/// `raw`, if it was sent and is not the marker of an invalid value.
#[inline]
pub(in crate::rtcm) fn valid<T: PartialEq>(raw: impl Into<Option<T>>, marker: T) -> Option<T> {
    raw.into().filter(|raw| *raw != marker)
}

/// 2 to the power of `exponent`.
pub(in crate::rtcm) const fn pow2(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// `value` to the nearest integer. `f64::round` needs the standard library.
pub(in crate::rtcm) fn round(value: f64) -> i64 {
    (value + 0.5_f64.copysign(value)) as i64
}

/// Lists what an iterator yields, without collecting it.
pub(in crate::rtcm) struct List<F>(pub(in crate::rtcm) F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
