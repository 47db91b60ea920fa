#nullable enable

namespace Goap
{
    /// <summary>
    /// The name of a fact, with its type in C#. <c>goap export --csharp</c> writes one for each fact.
    /// </summary>
    public sealed class Fact<T>
    {
        /// <summary>Creates a typed name.</summary>
        /// <param name="name">The fact's name in the domain.</param>
        /// <param name="converter">One of <see cref="Converters"/>.</param>
        /// <param name="index">Where the fact probably is in the domain, which saves a look-up by name.</param>
        public Fact(string name, ValueConverter<T> converter, int index = -1) =>
            (Name, Converter, Index) = (name, converter, index);

        /// <summary>The fact's name in the domain.</summary>
        public string Name { get; }

        /// <summary>Converts its values.</summary>
        public ValueConverter<T> Converter { get; }

        internal int Index { get; }

        /// <summary>Leaves out the type.</summary>
        public static implicit operator FactName(Fact<T> fact) => new(fact.Name);

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The name of an attribute of targets, with its type in C#.</summary>
    public sealed class AttributeName<T>
    {
        /// <summary>Creates a typed name.</summary>
        public AttributeName(string name, ValueConverter<T> converter) => (Name, Converter) = (name, converter);

        /// <summary>The attribute's name in the domain.</summary>
        public string Name { get; }

        /// <summary>Converts its values.</summary>
        public ValueConverter<T> Converter { get; }

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The name of a fact of any type. A string or a <see cref="Fact{T}"/> converts to it.</summary>
    public readonly struct FactName
    {
        /// <summary>Creates a name.</summary>
        public FactName(string name) => Name = name;

        /// <summary>The name in the domain.</summary>
        public string Name { get; }

        /// <summary>Creates a name.</summary>
        public static implicit operator FactName(string name) => new(name);
    }

    /// <summary>The name of an action. A string converts to it.</summary>
    public readonly struct ActionName
    {
        /// <summary>Creates a typed name.</summary>
        public ActionName(string name) => Name = name;

        /// <summary>The name in the domain.</summary>
        public string Name { get; }

        /// <summary>Creates a typed name.</summary>
        public static implicit operator ActionName(string name) => new(name);

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The name of a goal. A string converts to it.</summary>
    public readonly struct GoalName
    {
        /// <summary>Creates a typed name.</summary>
        public GoalName(string name) => Name = name;

        /// <summary>The name in the domain.</summary>
        public string Name { get; }

        /// <summary>Creates a typed name.</summary>
        public static implicit operator GoalName(string name) => new(name);

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The name of a mode. A string converts to it.</summary>
    public readonly struct ModeName
    {
        /// <summary>Creates a typed name.</summary>
        public ModeName(string name) => Name = name;

        /// <summary>The name in the domain.</summary>
        public string Name { get; }

        /// <summary>Creates a typed name.</summary>
        public static implicit operator ModeName(string name) => new(name);

        /// <inheritdoc/>
        public override string ToString() => Name;
    }

    /// <summary>The name of a kind of target. A string converts to it.</summary>
    public readonly struct KindName
    {
        /// <summary>Creates a typed name.</summary>
        public KindName(string name) => Name = name;

        /// <summary>The name in the domain.</summary>
        public string Name { get; }

        /// <summary>Creates a typed name.</summary>
        public static implicit operator KindName(string name) => new(name);

        /// <inheritdoc/>
        public override string ToString() => Name;
    }
}
