//! The meaning of a sentence, as the embedding model sees it.

/// One byte a dimension. Only the direction counts, so the scale is not kept.
#[derive(Clone, Debug)]
pub struct Vector {
    values: Box<[i8]>,
    length: f32,
}

impl Vector {
    pub fn quantize(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs()));
        Self::new(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.values.iter().map(|value| value.cast_unsigned()).collect()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) / (self.length * other.length).max(1.0)
    }

    fn new(values: Box<[i8]>) -> Self {
        Self { length: dot(&values, &values).sqrt(), values }
    }
}

fn dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
}
