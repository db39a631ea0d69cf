/* Only functions are declared here, and layouts need none of them. */
