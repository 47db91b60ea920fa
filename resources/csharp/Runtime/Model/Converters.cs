#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>Converts between a <see cref="Value"/> and a C# type, without boxing.</summary>
    public sealed class ValueConverter<T>
    {
        private readonly Func<T, Value> toValue;
        private readonly Func<Value, T> fromValue;

        internal ValueConverter(Func<T, Value> toValue, Func<Value, T> fromValue) =>
            (this.toValue, this.fromValue) = (toValue, fromValue);

        /// <summary>Converts from the C# type.</summary>
        public Value ToValue(T value) => toValue(value);

        /// <summary>Converts to the C# type.</summary>
        public T FromValue(Value value) => fromValue(value);
    }

    /// <summary>The converters for each type of fact.</summary>
    public static class Converters
    {
        /// <summary>For a bool.</summary>
        public static readonly ValueConverter<bool> Bool = new(value => value, value => value.IsTrue);

        /// <summary>For an int.</summary>
        public static readonly ValueConverter<long> Int = new(value => value, value => value.AsInt);

        /// <summary>For a float.</summary>
        public static readonly ValueConverter<double> Float = new(value => value, value => value.AsFloat);

        /// <summary>For a target's name, or any other word. None is null.</summary>
        public static readonly ValueConverter<string?> Word = new(value => value, value => value.AsWord);

        /// <summary>For a value of any type.</summary>
        public static readonly ValueConverter<Value> Any = new(value => value, value => value);

        /// <summary>Returns the converter for a C# enum whose members, counted from 0, stand for these words.</summary>
        public static ValueConverter<T> Enum<T>(Func<T, int> toIndex, Func<int, T> fromIndex, params string[] words)
        {
            Value ToValue(T member) => toIndex(member) is var at and >= 0 && at < words.Length
                ? words[at]
                : throw new GoapException($"{member} is not a member of its enum");
            T FromValue(Value value) => Array.IndexOf(words, value.AsWord) is var at and >= 0
                ? fromIndex(at)
                : throw new GoapException($"the C# enum has no '{value}'; export the names again");
            return new ValueConverter<T>(ToValue, FromValue);
        }

        /// <summary>Returns the converter for an optional fact. None is null.</summary>
        public static ValueConverter<T?> Optional<T>(ValueConverter<T> converter) where T : struct => new(
            value => value.HasValue ? converter.ToValue(value.Value) : Value.None,
            value => value.IsNone ? null : converter.FromValue(value));
    }
}
