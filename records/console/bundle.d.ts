// scripts/build-console.js makes bundle.js from the folder `page`.
export const script: string;
export const style: string;
