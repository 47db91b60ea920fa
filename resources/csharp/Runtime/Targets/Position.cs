#nullable enable

using System;

namespace Goap
{
    using Goap.Internal;

    /// <summary>A position in two or three dimensions.</summary>
    public readonly struct Position : IEquatable<Position>
    {
        /// <summary>Creates a point on a plane.</summary>
        /// <exception cref="GoapException">It is not within 1e9 of the origin.</exception>
        public Position(double x, double y) : this(x, y, 0) => HasZ = false;

        /// <summary>Creates a point in space.</summary>
        /// <exception cref="GoapException">It is not within 1e9 of the origin.</exception>
        public Position(double x, double y, double z)
        {
            if (!(x * x + y * y + z * z <= Numbers.MaxFloat * Numbers.MaxFloat)) throw TooFar(x, y, z);
            (X, Y, Z, HasZ) = (x, y, z, true);
        }

        /// <summary>The first coordinate.</summary>
        public double X { get; }

        /// <summary>The second coordinate.</summary>
        public double Y { get; }

        /// <summary>The third coordinate, which is 0 on a plane.</summary>
        public double Z { get; }

        /// <summary>Whether it was given a third coordinate.</summary>
        public bool HasZ { get; }

#if UNITY_2021_3_OR_NEWER
        /// <summary>Converts from Unity's vector.</summary>
        public static implicit operator Position(UnityEngine.Vector2 point) => new(point.x, point.y);

        /// <summary>Converts from Unity's vector.</summary>
        public static implicit operator Position(UnityEngine.Vector3 point) => new(point.x, point.y, point.z);

        /// <summary>Converts to Unity's vector.</summary>
        public static implicit operator UnityEngine.Vector2(Position point) => new((float)point.X, (float)point.Y);

        /// <summary>Converts to Unity's vector.</summary>
        public static implicit operator UnityEngine.Vector3(Position point) =>
            new((float)point.X, (float)point.Y, (float)point.Z);
#endif

        /// <summary>Returns the length of the straight line to another point.</summary>
        public double DistanceTo(in Position other)
        {
            double x = X - other.X, y = Y - other.Y, z = Z - other.Z;
            return Math.Sqrt(x * x + y * y + z * z);
        }

        /// <inheritdoc/>
        public bool Equals(Position other) => X == other.X && Y == other.Y && Z == other.Z && HasZ == other.HasZ;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is Position point && Equals(point);

        /// <inheritdoc/>
        public override int GetHashCode() => ((Value)X).Hash(((Value)Y).Hash(((Value)Z).Hash(0))).GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"({(Value)X}, {(Value)Y}{(HasZ ? $", {(Value)Z}" : "")})";

        internal static Position? Read(JsonNode json) => json.Items.Length switch
        {
            0 => null,
            2 => new Position(json[0].Double, json[1].Double),
            _ => new Position(json[0].Double, json[1].Double, json[2].Double),
        };

        /// <summary>Like <see cref="DistanceTo"/>, but rounded only once, as Python's <c>math.dist</c> is.</summary>
        internal double ExactDistanceTo(in Position other)
        {
            double sum = 0, error = 0;
            AddSquare(ref sum, ref error, X - other.X);
            AddSquare(ref sum, ref error, Y - other.Y);
            if (HasZ) AddSquare(ref sum, ref error, Z - other.Z);
            double root = Math.Sqrt(sum);
            return root == 0 ? 0 : root + (sum - root * root - Numbers.ProductError(root, root) + error) / (2 * root);
        }

        private static void AddSquare(ref double sum, ref double error, double side)
        {
            Numbers.AddExactly(ref sum, ref error, side * side);
            error += Numbers.ProductError(side, side);
        }

        private static GoapException TooFar(Value x, Value y, Value z) =>
            new($"a position is two or three numbers within 1e9, not ({x}, {y}, {z})");
    }
}
