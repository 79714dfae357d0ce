/** As in a Worker. `rollroom/vite` and the command line import a `.wasm` file in the same way. */
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
