// The built library, as the scripts that are served beside it import it.
export * from "./api";
