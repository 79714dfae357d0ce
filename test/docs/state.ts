export declare const fighter: { move: { damage: number } };
