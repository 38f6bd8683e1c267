//! The meaning of a sentence, as the embedding model sees it.

const DIMENSIONS: usize = 384;
/// The last byte of a stored vector, which says that a model with a checked hash made it. Format 1
/// did not check its model, so its vectors lack this byte and are made again.
const CHECKED_MODEL_MARK: u8 = 1;

/// One byte for each dimension. Only the direction counts, so the scale is not kept.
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

    /// Reads what [`Self::to_bytes`] wrote. Any other bytes give `None`, as they cannot be trusted.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (values, mark) = bytes.split_at_checked(DIMENSIONS)?;
        let values = values.iter().map(|byte| byte.cast_signed());
        (mark == [CHECKED_MODEL_MARK]).then(|| Self::new(values.collect()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.values.iter().map(|value| value.cast_unsigned());
        values.chain([CHECKED_MODEL_MARK]).collect()
    }

    /// How alike two meanings are, from -1 to 1.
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
