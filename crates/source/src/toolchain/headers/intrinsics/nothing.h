/* Only functions are declared under this name, and layouts need none of them. */
