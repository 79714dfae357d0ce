export declare const ship: { vx: number; heading: number };
export declare const thrust: number;
