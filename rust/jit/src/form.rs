//! The SSA form. A function takes the address of its *frame*, which holds all else that it needs, and gives a number.

use smallvec::SmallVec;

/// How many doubles a vector holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lanes {
    /// On any processor.
    Two = 2,
    /// With AVX2.
    Four = 4,
    /// With AVX-512.
    Eight = 8,
}

impl Lanes {
    /// The most that this processor has, up to `limit`.
    pub fn up_to(limit: u32) -> Lanes {
        [Lanes::Eight, Lanes::Four].into_iter().find(|&it| it as u32 <= limit && it.is_offered()).unwrap_or(Lanes::Two)
    }

    #[cfg(target_arch = "x86_64")]
    fn is_offered(self) -> bool {
        use std::arch::is_x86_feature_detected as has;
        let has_four = has!("avx2") && has!("fma") && has!("bmi2");
        has_four && (self == Lanes::Four || has!("avx512f") && has!("avx512dq") && has!("avx512vl"))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn is_offered(self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Any whole number, an address, or 0 and 1 for a truth.
    Long,
    /// Only for functions with no vectors.
    Float,
    Double,
    Longs,
    Doubles,
    /// A truth for each lane.
    Mask,
}

impl Type {
    pub fn is_vector(self) -> bool {
        matches!(self, Type::Longs | Type::Doubles | Type::Mask)
    }

    pub fn is_whole(self) -> bool {
        matches!(self, Type::Long | Type::Longs)
    }

    pub(crate) fn of_lane(self) -> Type {
        if self == Type::Doubles { Type::Double } else { Type::Long }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Less,
    LessEqual,
    Equal,
    /// Either is NaN.
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Nearest,
    Down,
    Up,
    TowardsZero,
}

/// How memory holds a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stored {
    AsItIs,
    /// A whole number in 32 bits.
    Int,
    /// One in 16 bits, which is only ever written.
    Short,
}

impl Stored {
    /// Of one number.
    pub fn bytes(self, ty: Type) -> i64 {
        match (self, ty) {
            (Stored::Short, _) => 2,
            (Stored::Int, _) | (_, Type::Float) => 4,
            _ => 8,
        }
    }
}

/// The memory at `base + index * scale + offset`. The base and the index are an instruction's first operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub stored: Stored,
    pub scale: u8,
    pub offset: i32,
}

/// Those marked "eight" exist only with `Lanes::Eight`. The builder has others take their place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    /// On `Longs`: eight.
    Mul,
    /// The products of the lanes' low 32 bits, which are signed.
    MulInts,
    /// A whole divisor is above 0.
    Div,
    Fma,
    /// The first, unless the second is strictly beyond it. On `Longs`: eight.
    Min,
    Max,
    Sqrt,
    Round(Rounding),
    And,
    Or,
    Xor,
    /// The second without the first.
    AndNot,
    /// A vector is shifted by a constant.
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    /// A whole number from its low 32 bits, which are signed.
    AsInt,
    /// To a whole number it truncates, and the result must fit. On vectors: eight.
    Convert,
    Reinterpret,
    Compare(Condition),
    /// a, b, the result if the condition holds of them, the result if not
    Select(Condition),
    /// mask, on, off
    Blend,
    Splat,
    /// 0, 1, 2, ...
    Places,
    Lane(u8),
    /// A bit for each lane of a mask.
    Bits,
    /// The operand of the lesser magnitude, or of the greater: eight.
    Smaller,
    Larger,
    /// Eight.
    AddTowardsZero,
    /// A word of the frame, at this offset, that does not change while the function runs.
    Argument(i32),
    /// A load or a store with a mask as its last operand: eight.
    Load(Access),
    Store(Access),
    LoadSplat(Access),
    /// The index is a vector.
    Gather(Access),
    /// A hint, which cannot fail.
    Prefetch(Access),
    /// The address of a function of the System V or the processor's only convention, and its arguments.
    Call,
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub operands: Values,
    pub result: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Jump(Block, Vec<Value>),
    /// To the first block if the condition holds. Nothing else leads to either, and they have no parameters.
    Branch(Condition, [Value; 2], [Block; 2]),
    Return(Value),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub instructions: Vec<Instruction>,
    pub end: Option<End>,
    pub is_cold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueData {
    pub ty: Type,
    /// The bits of a constant, or of each of its lanes. No instruction makes one.
    pub constant: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub(crate) lanes: Lanes,
    pub(crate) values: Vec<ValueData>,
    pub(crate) blocks: Vec<BlockData>,
    /// Each block comes after those that dominate it. The first has the frame as its parameter.
    pub(crate) order: Vec<Block>,
}

impl std::ops::Index<Value> for Function {
    type Output = ValueData;

    fn index(&self, value: Value) -> &ValueData {
        &self.values[value.0 as usize]
    }
}

impl std::ops::Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.0 as usize]
    }
}

impl std::ops::IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.0 as usize]
    }
}

impl Function {
    pub(crate) fn end(&self, block: Block) -> &End {
        self[block].end.as_ref().expect("every block ends")
    }

    /// The time to compile it goes with this.
    pub fn size(&self) -> usize {
        self.order.iter().map(|&block| 1 + self[block].instructions.len()).sum()
    }
}

impl End {
    pub fn successors(&self) -> &[Block] {
        match self {
            End::Jump(block, _) => std::slice::from_ref(block),
            End::Branch(.., blocks) => blocks,
            End::Return(_) => &[],
        }
    }
}
