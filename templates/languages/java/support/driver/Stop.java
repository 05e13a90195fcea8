package tenon;

/** Ends an install, with a message for the user and the status that says whose fault it is. */
final class Stop extends RuntimeException {
    final int status;

    private Stop(int status, String message) {
        super(message);
        this.status = status;
    }

    /** The project's own command would fail too. */
    static Stop broken(String message) {
        return new Stop(1, message);
    }

    static Stop notSetUp(String message) {
        return new Stop(69, message);
    }

    /** Call before any of the project's settings or plugins runs with the network. */
    static void unlessCacheIsOwn() {
        if (System.getenv("TENON_OWN_CACHE") == null) {
            throw new Stop(75, "");
        }
    }
}
