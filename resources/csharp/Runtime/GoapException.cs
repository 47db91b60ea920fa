#nullable enable

using System;
using System.Collections.Generic;

namespace Goap
{
    /// <summary>An error from bad input or misuse. Its message can be shown to users.</summary>
    public class GoapException : Exception
    {
        /// <summary>Creates an error with a message, and the exception that caused it, if any.</summary>
        public GoapException(string message, Exception? cause = null) : base(message, cause) { }
    }

    /// <summary>An export that cannot be loaded, because it is damaged or too new.</summary>
    public sealed class ExportException : GoapException
    {
        internal ExportException(string message, Exception? cause = null) : base(message, cause) { }
    }

    /// <summary>An error in the game's own code, such as a callable that threw.</summary>
    public sealed class CallbackException : GoapException
    {
        internal CallbackException(string message, Exception? cause = null) : base(message, cause) { }

        /// <summary>Returns the error to throw when some code of the game has thrown.</summary>
        internal static CallbackException From(string what, Exception error) =>
            error as CallbackException ?? new($"{what} failed with {Describe(error)}", error);

        internal static string Describe(Exception error) => $"{error.GetType().Name}: {error.Message}";
    }

    /// <summary>All the places where a brain's code does not fit its domain.</summary>
    public sealed class WiringException : GoapException
    {
        internal WiringException(string domain, string[] mistakes)
            : base($"the brain does not fit the domain '{domain}':\n  {string.Join("\n  ", mistakes)}") =>
            Mistakes = mistakes;

        /// <summary>One message for each mistake.</summary>
        public IReadOnlyList<string> Mistakes { get; }
    }
}
